// Mesa's compiler crashes on the copy of a struct through a pointer that was moved as a `char *`.
#define hetero_move(space, pointer, bytes) ((space void *)((size_t)(pointer) + (bytes)))
