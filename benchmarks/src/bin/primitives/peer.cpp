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

int main(int, char **arguments) {
  const size_t len = std::stoull(arguments[1]);
  // As in cases.rs.
  std::vector<uint> host(len), host_indices(len), host_runs(len);
  for (size_t i = 0; i < len; i++) {
    uint64_t mixed = (i + 1) * 0x9e3779b97f4a7c15;
    host[i] = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93 >> 32 | 1;
    host_indices[i] = host[i] % len;
    host_runs[i] = host[i] >> 31;
  }
  Vector<uint> input(ALL(host)), indices(ALL(host_indices)), runs(ALL(host_runs)), a(len), b(len);

  const std::map<std::string, std::function<uint64_t()>> cases = {
      {"fill", [&] { return peer::fill(ALL(a), 7u), 0; }},
      {"transform", [&] { return peer::transform(ALL(input), a.begin(), scale), 0; }},
#ifdef BOOST_PEER
      {"reduce", [&] { uint sum; return peer::reduce(ALL(input), &sum), sum; }},
#else
      {"reduce", [&] { return peer::reduce(ALL(input)); }},
#endif
      {"scan", [&] { return peer::inclusive_scan(ALL(input), a.begin()), 0; }},
      {"copy_if", [&] { return peer::copy_if(ALL(input), a.begin(), is_low) - a.begin(); }},
      {"sort", [&] { return peer::sort(ALL(a)), 0; }},
      {"reverse", [&] { return peer::reverse(ALL(a)), 0; }},
      {"gather", [&] { return peer::gather(ALL(indices), input.begin(), a.begin()), 0; }},
      {"count_if", [&] { return peer::count_if(ALL(input), is_low); }},
      {"min_element", [&] { return peer::min_element(ALL(input)) - input.begin(); }},
      {"find_if", [&] { return peer::find_if(ALL(input), is_zero) - input.begin(); }},
      {"partition", [&] { return peer::stable_partition(ALL(a), is_low) - a.begin(); }},
      {"unique", [&] { return peer::unique(ALL(b)) - b.begin(); }},
      {"reduce_by_key",
       [&] { return peer::reduce_by_key(ALL(runs), input.begin(), b.begin(), a.begin()).first - b.begin(); }},
      {"sort_by_key", [&] { return peer::stable_sort_by_key(ALL(a), b.begin()), 0; }},
      {"sort_by", [&] { return peer::stable_sort(ALL(a), by_low_half), 0; }},
  };

  for (std::string name; std::cin >> name;) {
    peer::copy(ALL(runs), b.begin());
    peer::copy(ALL(input), a.begin());
    finish();
    auto start = std::chrono::steady_clock::now();
    uint64_t checksum = cases.at(name)();
    finish();
    std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    peer::copy(ALL(a), host.begin());
    for (size_t i = 0; i < len; i += 1021) checksum = checksum * 31 + host[i];
    std::cout << time.count() << ' ' << checksum << std::endl;
  }
}
