#ifndef NEAR
#define NEAR 100
#include "near.h"
#endif
