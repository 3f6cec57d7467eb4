#ifndef TYPE
#define TYPE int
#endif
#define JOINED(a, b) a##b
#define NAME(type) JOINED(size_of_, type)
kernel void NAME(TYPE)(global TYPE *size) { *size = sizeof(TYPE); }
