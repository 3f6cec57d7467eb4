#include "once.h"
#define CHOSEN 2
