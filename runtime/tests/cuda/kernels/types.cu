#include <cuComplex.h>
#include <cuda_fp16.h>
#include <cstdint>

namespace model {
enum class Kind : uint8_t { Dust = 3, Ice };

template <class T, int Count> struct Row { T cells[Count]; };

// A body in flight.
struct Body {
    bool is_active;
    float3 position;
    float4 colour;
    double4 wide;
    Kind kind;
    size_t steps;
    Row<short, 3> row;
    __device__ void step() { position.x += 1, steps++; }
};
}

__global__ void advance(model::Body *bodies, model::Kind kind, bool is_active) {
    model::Body &body = bodies[threadIdx.x];
    body.step();
    body.kind = kind, body.is_active = is_active, body.wide.w = body.colour.w, body.row.cells[2] = 7;
}

__global__ void stretch(float3 *points, float3 by, half *halves, cuDoubleComplex *turned) {
    float3 &point = points[threadIdx.x];
    point = make_float3(point.x * by.x, point.y * by.y, point.z * by.z);
    halves[threadIdx.x] *= __float2half(by.x);
    turned[threadIdx.x] = cuCdiv(turned[threadIdx.x], make_cuDoubleComplex(0, by.x));
}

__global__ void copy_parcel(Parcel from, Parcel *to) {
    *to = from;
    to->phase = from.phase == Phase_Gas ? Phase_Solid : Phase_Gas;
    to->new_ = !from.new_, to->local++, to->velocity.z = from.spin.w + from.lanes[7] + float(from.small), to->tight.count++;
}
