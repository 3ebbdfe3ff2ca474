// The ledger of server.c, in memory alone, on Boost.Asio with two threads.
//
// Usage: ledger-asio-server [adds-twice]

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>

#include <memory>
#include <mutex>
#include <string>
#include <thread>

namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

class Ledger {
 public:
  explicit Ledger(bool adds_twice) : adds_twice_(adds_twice) {}

  std::string answer(const std::string& request) {
    const std::scoped_lock lock(mutex_);
    if (request.rfind("add ", 0) != 0) return entries_ + '\n';
    const std::string entry = request.substr(3) + ' ';
    if (adds_twice_ || entries_.find(entry) == std::string::npos) entries_ += entry;
    return "ok\n";
  }

 private:
  bool adds_twice_;
  std::mutex mutex_;
  std::string entries_;
};

class Session : public std::enable_shared_from_this<Session> {
 public:
  Session(tcp::socket socket, Ledger& ledger)
      : socket_(std::move(socket)), timer_(socket_.get_executor()), ledger_(&ledger) {}

  void read() {
    asio::async_read_until(socket_, asio::dynamic_buffer(received_), '\n',
                           [self = shared_from_this()](error_code error, std::size_t size) {
                             if (!error) self->answer(size);
                           });
  }

 private:
  /// The timer stands for work that takes a while.
  void answer(std::size_t size) {
    reply_ = ledger_->answer(received_.substr(0, size - 1));
    received_.erase(0, size);
    timer_.expires_after(std::chrono::milliseconds(2));
    timer_.async_wait([self = shared_from_this()](error_code) { self->write(); });
  }

  void write() {
    asio::async_write(socket_, asio::buffer(reply_),
                      [self = shared_from_this()](error_code error, std::size_t) {
                        if (!error) self->read();
                      });
  }

  tcp::socket socket_;
  asio::steady_timer timer_;
  Ledger* ledger_;
  std::string received_;
  std::string reply_;
};

void accept(tcp::acceptor& acceptor, Ledger& ledger) {
  acceptor.async_accept([&](error_code error, tcp::socket socket) {
    if (!error) std::make_shared<Session>(std::move(socket), ledger)->read();
    accept(acceptor, ledger);
  });
}

}  // namespace

int main(int argc, char** argv) {
  Ledger ledger(argc > 1 && std::string(argv[1]) == "adds-twice");
  asio::io_context context;
  tcp::acceptor acceptor(context, {tcp::v4(), 7000});
  accept(acceptor, ledger);
  asio::signal_set signals(context, SIGTERM);
  signals.async_wait([&context](error_code, int) { context.stop(); });
  std::thread helper([&context] { context.run(); });
  context.run();
  helper.join();
}
