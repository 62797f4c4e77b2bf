// The calls of zig's cache that Wine 8 answers with STATUS_NOT_IMPLEMENTED. All others go straight to ntdll.
enum { SUCCESS = 0, INVALID_PARAMETER = 0xC000000D, DISPOSITION_EX = 64, RENAME_EX = 65 };
__declspec(dllimport) unsigned NtSetInformationFile(void *, void *, void *, unsigned, int);

// Wine takes no status block with a lock. One zig links at a time, so no lock is needed.
unsigned Granted(void) { return SUCCESS; }

// Told that these classes are unknown, as by an older Windows, zig deletes and renames in the older way.
unsigned SetInformation(void *file, void *status, void *information, unsigned size, int class) {
  if (class == DISPOSITION_EX || class == RENAME_EX) return INVALID_PARAMETER;
  return NtSetInformationFile(file, status, information, size, class);
}

int DllMainCRTStartup(void) { return 1; }
