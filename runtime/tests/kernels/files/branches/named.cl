#if __OPENCL_VERSION__ == 300 && __OPENCL_C_VERSION__ == 200
#define HEADER "shared.h"
#else
#define HEADER "device.h"
#endif
#include HEADER
