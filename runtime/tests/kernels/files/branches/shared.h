// A guard may follow a comment.
#ifndef SHARED
#define SHARED 10
#endif
