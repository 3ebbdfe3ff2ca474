#include <simcheck/core/systems/queueing/engine/servers.hpp>

namespace simcheck::queueing::detail::engine {

Breakdowns::Breakdowns(Station& station)
    : station_(&station),
      up_times_(station.sampler(station.node().up_time, 0, Purpose::failure)),
      down_times_(station.sampler(station.node().down_time, 0, Purpose::repair)),
      timer_(station.timer_for(*this, EventKind::breakdown)) {}

void Breakdowns::start() {
  station_->simulation().schedule(timer_, station_->interval(down_ ? down_times_ : up_times_));
}

void Breakdowns::on_timer(Timer& /*timer*/) {
  down_ = !down_;
  start();
  station_->simulation().notify(down_ ? Happening::fail : Happening::repair, *station_);
  station_->simulation().touch(*station_);
}

Power::Power(Station& station) : station_(&station), staying_on_(station.node().servers) {
  for (std::size_t r = 0; r < station.classes(); ++r) {
    const Visit& visit = station.node().visits[r];
    setup_times_.push_back(station.sampler(visit.setup, r, Purpose::setup));
    delay_times_.push_back(station.sampler(visit.delay_off, r, Purpose::delay_off));
  }
}

void Power::settle_with(std::size_t idle, std::size_t waiting) {
  while (staying_on_ + delays_.size() > idle) {
    if (staying_on_ > 0) {
      --staying_on_;
    } else {
      station_->simulation().cancel(delays_.front());
      delays_.pop_front();
    }
  }
  while (staying_on_ + delays_.size() < idle) {
    if (Sampler& times = delay_times_[departed_class_]) {
      begin(delays_, EventKind::switch_off, station_->interval(times));
    } else {
      ++staying_on_;
    }
  }
  for (; off_ > 0 && setups_.size() < waiting; --off_) {
    Sampler& times = setup_times_[arrived_class_];
    begin(setups_, EventKind::setup, times ? station_->interval(times) : 0);
  }
}

void Power::begin(std::list<Countdown>& list, EventKind kind, double length) {
  list.push_back({station_->timer_for(*this, kind), {}});
  list.back().self = std::prev(list.end());
  station_->simulation().schedule(list.back(), length);
}

void Power::on_timer(Timer& timer) {
  const bool switched_off = timer.kind == EventKind::switch_off;
  (switched_off ? delays_ : setups_).erase(static_cast<Countdown&>(timer).self);
  if (switched_off) ++off_;
  station_->simulation().touch(*station_);
}

}  // namespace simcheck::queueing::detail::engine
