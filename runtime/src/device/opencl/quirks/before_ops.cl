// Not every driver obeys `-w`.
#pragma clang diagnostic ignored "-Weverything"

// PoCL's `prefetch` does nothing.
#if defined(__x86_64__) || defined(__aarch64__)
#undef prefetch
#define prefetch(pointer, count) __builtin_prefetch((void *)(size_t)(pointer), 1, 2)
#endif
