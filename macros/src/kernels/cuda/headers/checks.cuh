template <class, class> constexpr bool hetero_same = false;
template <class hetero_t> constexpr bool hetero_same<hetero_t, hetero_t> = true;

template <class hetero_t> struct hetero_is { typedef hetero_t hetero_type; };

template <class hetero_t> struct hetero_plain : hetero_is<hetero_t> {};
template <class hetero_t> struct hetero_plain<const hetero_t> : hetero_plain<hetero_t> {};
template <class hetero_t> struct hetero_plain<volatile hetero_t> : hetero_plain<hetero_t> {};
template <class hetero_t> struct hetero_plain<const volatile hetero_t> : hetero_plain<hetero_t> {};

template <class> struct hetero_element;
template <class hetero_t> struct hetero_element<hetero_t *> : hetero_is<hetero_t> {};
template <class hetero_t, size_t hetero_n> struct hetero_element<hetero_t[hetero_n]> : hetero_is<hetero_t> {};

template <class, int> struct hetero_parameter;
template <class hetero_t, class... hetero_ts>
struct hetero_parameter<void (*)(hetero_t, hetero_ts...), 0> : hetero_is<hetero_t> {};
template <class hetero_t, class... hetero_ts, int hetero_n>
struct hetero_parameter<void (*)(hetero_t, hetero_ts...), hetero_n> : hetero_parameter<void (*)(hetero_ts...), hetero_n - 1> {};

template <class... hetero_ts> __device__ constexpr int hetero_count(void (*)(hetero_ts...)) { return sizeof...(hetero_ts); }
