#include "near.h"
#include <far.h> /* a comment
   that goes on */
#define HEADER "common/../common/far.h"
#include HEADER
/*
#include "branches/comment.h"
*/

#include "pair.h"
#undef TYPE
#define TYPE uchar
#include "pair.h"

REAL scaled(REAL value) { return value * TILE + NEAR + far(); }
