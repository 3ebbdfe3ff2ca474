// What loopback cannot show: streams between two hosts, with latency, cuts and a loss of power.

#include <gtest/gtest.h>

#include <cerrno>
#include <memory>
#include <string>

#include <simcheck/core/systems/linux/net/stream.hpp>

namespace simcheck::detail::net {
namespace {

class TwoHosts : public testing::Test, Conditions {
 protected:
  TwoHosts() {
    listener->bind({0, port});
    listener->listen(8);
  }

  Nanoseconds latency() override { return next_latency; }
  [[nodiscard]] bool reaches(std::uint32_t /*from*/, std::uint32_t /*to*/) const override {
    return !is_cut;
  }

  std::shared_ptr<Stream> open(std::uint32_t host) {
    return std::make_shared<Stream>(network.stack(host), Family::internet);
  }
  void pass(Nanoseconds time) { network.advance_to(network.now() + time); }

  /// The client's end, and the server's.
  std::pair<std::shared_ptr<Stream>, std::shared_ptr<Stream>> connect() {
    const std::shared_ptr<Stream> client = open(1);
    EXPECT_EQ(client->connect(server), EINPROGRESS);
    pass(2 * millisecond);
    EXPECT_EQ(client->connect(server), 0);
    return {client, listener->accept()};
  }

  static constexpr std::uint16_t port = 7000;
  const Endpoint server{first_host_address, port};
  Nanoseconds next_latency = millisecond;
  bool is_cut = false;
  Network network{2, *this};
  std::shared_ptr<Stream> listener = open(0);
};

TEST_F(TwoHosts, AConnectionKeepsItsOrderButTwoDoNot) {
  const auto [slow, slow_end] = connect();
  const auto [fast, fast_end] = connect();
  next_latency = 9 * millisecond;
  slow->send("a");
  next_latency = millisecond;
  slow->send("b");
  fast->send("c");
  pass(millisecond);
  EXPECT_EQ(slow_end->received(), "");
  EXPECT_EQ(fast_end->received(), "c");
  pass(8 * millisecond);
  EXPECT_EQ(slow_end->received(), "ab");
}

TEST_F(TwoHosts, ASenderWaitsForItsPeerToRead) {
  const auto [client, accepted] = connect();
  client->send(std::string(client->room(), 'x'));
  pass(second);
  EXPECT_EQ(client->obstacle_to_sending(), EAGAIN);
  const Edges before = client->edges();
  accepted->consume(10);
  EXPECT_EQ(client->room(), 10);
  EXPECT_GT(client->edges().out, before.out);
}

TEST_F(TwoHosts, BytesOutlastAShortCutAndALongOneTimesOut) {
  const auto [client, accepted] = connect();
  is_cut = true;
  client->send("a");
  pass(second);
  is_cut = false;
  pass(second);
  EXPECT_EQ(accepted->received(), "a");

  is_cut = true;
  client->send("b");
  pass(900 * second);
  EXPECT_EQ(client->obstacle_to_receiving(), EAGAIN);
  pass(30 * second);
  EXPECT_EQ(client->obstacle_to_receiving(), ETIMEDOUT);
}

TEST_F(TwoHosts, AnAttemptIsRefusedOrTimesOut) {
  const std::shared_ptr<Stream> client = open(1);
  const auto outcome_after = [&](const Endpoint& endpoint, Nanoseconds time) {
    client->connect(endpoint);
    pass(time);
    return client->connect(endpoint);
  };
  EXPECT_EQ(outcome_after({first_host_address, port + 1}, 2 * millisecond), ECONNREFUSED);
  EXPECT_EQ(outcome_after({first_host_address + 2, port}, 0), ENETUNREACH);
  network.stack(0).lose_power();
  EXPECT_EQ(outcome_after(server, 126 * second), EALREADY);
  EXPECT_EQ(outcome_after(server, 2 * second), ETIMEDOUT);
}

TEST_F(TwoHosts, AConnectionStaysHalfOpenUntilItIsUsedOrProbed) {
  const std::shared_ptr<Stream> silent = connect().first;
  const std::shared_ptr<Stream> probing = connect().first;
  probing->keep_alive(60 * second, 60 * second);
  network.stack(0).lose_power();
  network.stack(0).power_on();
  pass(3600 * second);
  EXPECT_EQ(probing->obstacle_to_receiving(), ECONNRESET);
  EXPECT_EQ(silent->obstacle_to_receiving(), EAGAIN);
  silent->send("a");
  pass(2 * millisecond);
  EXPECT_EQ(silent->obstacle_to_receiving(), ECONNRESET);
}

}  // namespace
}  // namespace simcheck::detail::net
