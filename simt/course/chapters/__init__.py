"""The course's content: a package `chN_name` for each chapter, holding a module `pN_name` for each puzzle."""
