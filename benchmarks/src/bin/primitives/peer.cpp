// One peer of the algorithms benchmark: Boost.Compute if BOOST_PEER is defined, else Thrust on the
// back end that it is compiled for, CUDA among them. For each name on standard input, it runs that
// case once and prints the seconds and a checksum.
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <iostream>
#include <map>
#include <string>
#include <vector>

#ifdef BOOST_PEER
#define CL_TARGET_OPENCL_VERSION 120
#include <boost/compute.hpp>
namespace peer = boost::compute;
template <class T> using Vector = peer::vector<T>;
#define OP(result, name, parameters, ...) BOOST_COMPUTE_FUNCTION(result, name, parameters, __VA_ARGS__)
static void finish() { peer::system::finish(); }
#else
#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/gather.h>
#include <thrust/partition.h>
#include <thrust/reverse.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/unique.h>
namespace peer = thrust;
template <class T> using Vector = peer::device_vector<T>;
#define OP(result, name, parameters, ...) \
  struct name##_op { __host__ __device__ result operator() parameters const __VA_ARGS__ } name
static void finish() {
#ifdef __CUDACC__
  cudaDeviceSynchronize();
#endif
}
#endif

typedef unsigned int uint;
OP(uint, scale, (uint x), { return x * 3 + 1; });
OP(bool, is_low, (uint x), { return x < 0x80000000u; });
OP(bool, is_zero, (uint x), { return x == 0; });
OP(bool, by_low_half, (uint x, uint y), { return (x << 16) < (y << 16); });

#define ALL(vector) vector.begin(), vector.end()

#ifdef POOLED
// Keeps temporary memory for the next call, as hetero does. What remains is CUB's own time.
static struct Pool {
  typedef char value_type;
  std::map<char *, size_t> sizes;
  std::multimap<size_t, char *> idle;
  char *allocate(size_t size) {
    if (auto found = idle.extract(size)) return found.mapped();
    char *start;
    if (cudaMalloc(&start, size)) throw std::bad_alloc();
    return sizes[start] = size, start;
  }
  void deallocate(char *start, size_t) { idle.emplace(sizes[start], start); }
} pool;
#define OVER(vector) thrust::cuda::par(pool), ALL(vector)
#else
#define OVER ALL
#endif

int main(int, char **arguments) {
  const size_t len = std::stoull(arguments[1]);
  // As in cases.rs.
  std::vector<uint> host(len), host_indices(len), host_runs(len), host_samples;
  for (size_t i = 0; i < len; i++) {
    uint64_t mixed = (i + 1) * 0x9e3779b97f4a7c15;
    host[i] = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93 >> 32 | 1;
    host_indices[i] = host[i] % len;
    host_runs[i] = host[i] >> 31;
    if (i % 1021 == 0) host_samples.push_back(i);
  }
  Vector<uint> input(ALL(host)), indices(ALL(host_indices)), runs(ALL(host_runs)), a(len), b(len);
  Vector<uint> sampled(ALL(host_samples)), samples(sampled.size());

  const std::map<std::string, std::function<uint64_t()>> cases = {
      {"fill", [&] { return peer::fill(OVER(a), 7u), 0; }},
      {"transform", [&] { return peer::transform(OVER(input), a.begin(), scale), 0; }},
#ifdef BOOST_PEER
      {"reduce", [&] { uint sum; return peer::reduce(OVER(input), &sum), sum; }},
#else
      {"reduce", [&] { return peer::reduce(OVER(input)); }},
#endif
      {"scan", [&] { return peer::inclusive_scan(OVER(input), a.begin()), 0; }},
      {"copy_if", [&] { return peer::copy_if(OVER(input), a.begin(), is_low) - a.begin(); }},
      {"sort", [&] { return peer::sort(OVER(a)), 0; }},
      {"reverse", [&] { return peer::reverse(OVER(a)), 0; }},
      {"gather", [&] { return peer::gather(OVER(indices), input.begin(), a.begin()), 0; }},
      {"count_if", [&] { return peer::count_if(OVER(input), is_low); }},
      {"min_element", [&] { return peer::min_element(OVER(input)) - input.begin(); }},
      {"find_if", [&] { return peer::find_if(OVER(input), is_zero) - input.begin(); }},
      {"partition", [&] { return peer::stable_partition(OVER(a), is_low) - a.begin(); }},
      {"unique", [&] { return peer::unique(OVER(b)) - b.begin(); }},
      {"reduce_by_key",
       [&] { return peer::reduce_by_key(OVER(runs), input.begin(), b.begin(), a.begin()).first - b.begin(); }},
      {"sort_by_key", [&] { return peer::stable_sort_by_key(OVER(a), b.begin()), 0; }},
      {"sort_by", [&] { return peer::stable_sort(OVER(a), by_low_half), 0; }},
  };

  for (std::string name; std::cin >> name;) {
    peer::copy(ALL(runs), b.begin());
    peer::copy(ALL(input), a.begin());
    finish();
    auto start = std::chrono::steady_clock::now();
    uint64_t checksum = cases.at(name)();
    finish();
    std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    peer::gather(ALL(sampled), a.begin(), samples.begin());
    peer::copy(ALL(samples), host_samples.begin());
    for (uint sample : host_samples) checksum = checksum * 31 + sample;
    std::cout << time.count() << ' ' << checksum << std::endl;
  }
}
