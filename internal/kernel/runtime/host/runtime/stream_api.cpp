// The calls for streams and events. All work is done by the time that they are asked about it.

#include <chrono>

#include "host.h"

namespace irsift {

constexpr int GREATEST_PRIORITY = -5;

struct StreamEvent {
  unsigned flags;
  Clock clock;
  std::optional<std::chrono::steady_clock::time_point> recorded;
};
static std::set<StreamEvent *> live_events;

static StreamEvent &event_of(cudaEvent_t handle) {
  StreamEvent *event = reinterpret_cast<StreamEvent *>(handle);
  require(live_events.count(event), "the event is destroyed, or was never created",
          cudaErrorInvalidResourceHandle);
  return *event;
}

static void create_event(cudaEvent_t *result, unsigned flags) {
  give(result, nullptr);
  *result = reinterpret_cast<cudaEvent_t>(*live_events.insert(new StreamEvent{flags}).first);
}

static void record(cudaEvent_t handle, cudaStream_t stream) {
  StreamEvent &event = event_of(handle);
  event.clock = enqueue(stream_of(stream))->stream->clock;
  event.recorded = std::chrono::steady_clock::now();
}

static void give_stream(cudaStream_t *result, unsigned flags, int priority) {
  give(result, nullptr);
  *result = reinterpret_cast<cudaStream_t>(
      &create_stream(flags, std::clamp(priority, GREATEST_PRIORITY, 0)));
}

// A host function may use what its stream has done, and may tell other threads that they can.
template <class Function>
static cudaError_t run_on_host(const char *name, cudaStream_t stream, Function function) {
  cudaError_t error = call(name, [&] { wait_for(history_of(stream_of(stream))); });
  if (error == cudaSuccess)
    function();
  return error;
}

extern "C" {

cudaError_t cudaDeviceSynchronize() { return call(__func__, wait_for_device); }

cudaError_t cudaThreadSynchronize() { return call(__func__, wait_for_device); }

cudaError_t cudaStreamCreate(cudaStream_t *result) {
  return call(__func__, [&] { give_stream(result, cudaStreamDefault, 0); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *result, unsigned flags) {
  return call(__func__, [&] { give_stream(result, flags, 0); });
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *result, unsigned flags, int priority) {
  return call(__func__, [&] { give_stream(result, flags, priority); });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return call(__func__, [&] { destroy_stream(stream); });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return call(__func__, [&] { wait_for(history_of(stream_of(stream))); });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return call(__func__, [&] { wait_for(history_of(stream_of(stream))); });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned) {
  return call(__func__,
              [&] { join(enqueue(stream_of(stream))->stream->clock, event_of(event).clock); });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned *result) {
  return call(__func__, [&] { give(result, stream_of(stream).flags); });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *result) {
  return call(__func__, [&] { give(result, stream_of(stream).priority); });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long *result) {
  return call(__func__, [&] { give(result, stream_of(stream).number); });
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int *result) {
  return call(__func__, [&] {
    stream_of(stream);
    give(result, 0);
  });
}

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   const cudaStreamAttrValue *value) {
  return call(__func__, [&] {
    require(value, "the value is null");
    stream_of(stream).attributes[attribute] = *value;
  });
}

cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   cudaStreamAttrValue *result) {
  return call(__func__, [&] { give(result, stream_of(stream).attributes[attribute]); });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus *result) {
  return call(__func__, [&] {
    stream_of(stream);
    give(result, cudaStreamCaptureStatusNone);
  });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
  return call(__func__, [&] {
    if (least)
      *least = 0;
    if (greatest)
      *greatest = GREATEST_PRIORITY;
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data) {
  return run_on_host(__func__, stream, [&] { function(data); });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t function, void *data,
                                  unsigned) {
  return run_on_host(__func__, stream, [&] { function(stream, cudaSuccess, data); });
}

cudaError_t cudaEventCreate(cudaEvent_t *result) {
  return call(__func__, [&] { create_event(result, cudaEventDefault); });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *result, unsigned flags) {
  return call(__func__, [&] { create_event(result, flags); });
}

cudaError_t cudaEventDestroy(cudaEvent_t handle) {
  return call(__func__, [&] {
    StreamEvent *event = &event_of(handle);
    live_events.erase(event);
    delete event;
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return call(__func__, [&] { record(event, stream); });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned) {
  return call(__func__, [&] { record(event, stream); });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return call(__func__, [&] { wait_for(event_of(event).clock); });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return call(__func__, [&] { wait_for(event_of(event).clock); });
}

cudaError_t cudaEventElapsedTime(float *result, cudaEvent_t start, cudaEvent_t end) {
  return call(__func__, [&] {
    for (const StreamEvent *event : {&event_of(start), &event_of(end)})
      require(event->recorded && !(event->flags & cudaEventDisableTiming),
              "an event was not recorded, or keeps no time", cudaErrorInvalidResourceHandle);
    std::chrono::duration<float, std::milli> between =
        *event_of(end).recorded - *event_of(start).recorded;
    give(result, between.count());
    wait_for(event_of(end).clock); // or a GPU would have returned an error
  });
}

} // extern "C"
} // namespace irsift
