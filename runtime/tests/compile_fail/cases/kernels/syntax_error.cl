#include "syntax_error.h"
