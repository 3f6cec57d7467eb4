#pragma once
#include <cstdio>
#include <string>
#include <vector>

#ifdef __NVCC__
#define BOTH __host__ __device__
#else
#define BOTH
#endif

#define CHECK(call) do { if ((call) != cudaSuccess) std::abort(); } while (0)
#define DECLARE_FLAG(name) bool name;
#define BEGIN_LIBRARY namespace library {
#define END_LIBRARY }

#ifdef __DRIVER_TYPES_H__
inline const char *describe(cudaError_t error) { return cudaGetErrorString(error); }
#endif

// Another idea of this type than the system's.
typedef unsigned long long uint64_t;

class Scale {
    float factor;

public:
    Scale(const std::string &text) : factor{std::stof(text)} {}
    BOTH explicit Scale(float factor) : factor(factor) {}
    BOTH float operator()(float value) const { return factor * value; }
    std::vector<float> apply(std::vector<float> values) const;
    friend std::ostream &operator<<(std::ostream &out, const Scale &it) { return out << it.factor; }
    static std::string unit;
};
