// Old programs include this for what every .cu file has anyway.
#pragma once
#include <simt/device.h>
