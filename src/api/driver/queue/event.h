// Events, within a process and between processes.
#pragma once

#include <atomic>
#include <memory>

#include "api/driver/queue/stream.h"

namespace heddle::driver {

class SharedCounters;

class Event : public Handled<Event, CUevent, Kind::Event> {
 public:
  /// `shared` is for an event that other processes may open.
  Event(Context& context, unsigned flags, std::shared_ptr<SharedCounters> shared = {});

  static Result<Event*> createWithFlags(Context& context, unsigned flags);
  static Result<Event*> open(Context& context, const CUipcEventHandle& handle);
  Result<CUipcEventHandle> exportHandle() const;

  void record(device::Stream& stream);
  bool wasRecorded() const { return event_.wasRecorded(); }
  /// Makes the stream's later work wait for the latest record.
  void holdBack(device::Stream& stream) const;
  Status synchronize() const;
  Result<bool> query() const;
  static Result<float> millisecondsBetween(const Event& start, const Event& end);

  /// Whether its latest record was in a stream that was capturing.
  bool isCaptured() const { return isCaptured_.load(std::memory_order_acquire); }
  /// Guarded by the graph lock.
  const CapturePoint& capturePoint() const { return capturePoint_; }
  void setCapturePoint(CapturePoint point);

 private:
  Status checkUsable() const;

  unsigned flags_;
  std::shared_ptr<device::Device> device_;
  device::Event event_;
  std::shared_ptr<SharedCounters> shared_;
  std::atomic<bool> isCaptured_ = false;
  CapturePoint capturePoint_;
};

}  // namespace heddle::driver
