// No driver has the pair of versions that clang is given.
#if __OPENCL_VERSION__ == 300 && __OPENCL_C_VERSION__ == 200
#include "shared.h"
#include "once.h"
#define CHOSEN 1
#elif defined(NEVER)
#include "missing.h"
#else
#include "device.h"
#endif
#include "shared.h"
#include "once.h"

kernel void choose(global int *value) { *value = CHOSEN + SHARED + once(); }
