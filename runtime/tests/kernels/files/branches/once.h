#pragma once
#include "once.h"
int once(void) { return 100; }
