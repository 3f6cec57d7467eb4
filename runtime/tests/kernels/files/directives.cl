#define QUOTED(include) \
    #include
#ifdef NEVER
#error it's not a "directive
#include "branches/once.h"
#endif
constant char opening[] = "/*"; // and a comment that goes on \
#include "branches/comment.h"
/* a comment may come first */ # /* or later */ include \
    "branches/shared.h"
#if 0
#include "branches/device.h"
#endif
kernel void lexed(global int *out) { *out = 100 * __LINE__ + SHARED + sizeof(QUOTED(ab)); }
