// Events, and streams that wait for them.

#include <chrono>
#include <memory>

#include "driver.h"

using namespace emulator;

namespace {

// One recording of an event.
struct Point {
    CUstream stream;
    bool has_passed = false;
    int queries = 0;
    std::chrono::steady_clock::time_point time = {};
};

// A host that keeps asking is waiting too.
constexpr int PATIENCE = 100;

// Runs no more of the point's stream than it must.
CUresult reach(CUcontext context, const std::shared_ptr<Point> &point) {
    while (point && !point->has_passed && !context->fault) run_next(context, point->stream);
    return context->fault;
}

}  // namespace

struct CUevent_st {
    bool has_time;
    std::shared_ptr<Point> point;
};

CUresult cuEventCreate(CUevent *event, unsigned flags) {
    IN_CONTEXT;
    *event = new CUevent_st{!(flags & CU_EVENT_DISABLE_TIMING), nullptr};
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent event) {
    IN_CONTEXT;
    delete event;
    return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
    IN_CONTEXT;
    auto point = event->point = std::make_shared<Point>(Point{stream});
    return enqueue(context, stream, [point] {
        point->has_passed = true, point->time = std::chrono::steady_clock::now();
        return CUDA_SUCCESS;
    });
}

CUresult cuEventQuery(CUevent event) {
    IN_CONTEXT;
    REQUIRE(!event->point || event->point->has_passed || ++event->point->queries > PATIENCE, NOT_READY);
    return reach(context, event->point);
}

CUresult cuEventSynchronize(CUevent event) {
    IN_CONTEXT;
    return reach(context, event->point);
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
    IN_CONTEXT;
    REQUIRE(start->has_time && end->has_time && start->point && end->point, INVALID_HANDLE);
    REQUIRE(start->point->has_passed && end->point->has_passed, NOT_READY);
    *milliseconds = std::chrono::duration<float, std::milli>(end->point->time - start->point->time).count();
    return CUDA_SUCCESS;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
    IN_CONTEXT;
    REQUIRE(!flags, INVALID_VALUE);
    return enqueue(context, stream, [context, point = event->point] { return reach(context, point); });
}
