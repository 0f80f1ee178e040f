#include "app/serve/web_server.h"

#include <fcntl.h>
#include <pwd.h>

#include <condition_variable>
#include <deque>
#include <map>
#include <thread>
#include <utility>
// Boost 1.74 needs those first.
#include <boost/asio/ip/host_name.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/websocket.hpp>

#include "app/serve/access.h"
#include "app/serve/message.h"
#include "core/error.h"
#include "core/text.h"

namespace sundog {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
namespace websocket = boost::beast::websocket;
using Tcp = asio::ip::tcp;
using ErrorCode = boost::system::error_code;

constexpr uint16_t usual_port = 8642, ports_to_try = 100;
constexpr size_t max_sockets = 8, max_visitors = 64, max_header_bytes = 32 << 10;
constexpr size_t max_waiting_messages = 256, max_waiting_bytes = 8 << 20, max_unsent_messages = 32;
constexpr std::chrono::seconds request_time(10), silent_time(30);

/// The page may load nothing, and its address, which holds the token, goes nowhere.
std::string http_response(std::string_view status, std::string_view type, std::string_view body) {
  return fmt::format(
      "HTTP/1.1 {}\r\nContent-Type: text/{}; charset=utf-8\r\nContent-Length: {}\r\nConnection: close\r\n"
      "Cache-Control: no-store\r\nReferrer-Policy: no-referrer\r\nX-Content-Type-Options: nosniff\r\n"
      "Content-Security-Policy: default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; "
      "connect-src 'self'; img-src data:\r\n\r\n{}",
      status, type, body.size(), body);
}

std::string_view viewed(boost::beast::string_view text) { return {text.data(), text.size()}; }

std::string bracketed(const std::string& host) { return host.find(':') != host.npos ? "[" + host + "]" : host; }

/// Or the programs that read files would hold it open.
void keep_from_children(int socket) { fcntl(socket, F_SETFD, FD_CLOEXEC); }

}  // namespace

struct WebServer::Hub {
  void accept();
  void report(SocketEvent::Kind kind, uint64_t socket, std::string bytes = {});
  /// From any thread.
  void with_connection(uint64_t socket, std::function<void(Connection&)> work);

  asio::io_context context;
  Tcp::acceptor acceptor{context};
  Tcp::endpoint endpoint;
  std::unique_ptr<Access> access;
  std::string host, page;
  std::thread thread;

  // The thread's own.
  std::map<uint64_t, std::shared_ptr<Connection>> visitors, sockets;
  uint64_t last_number = 0;

  std::mutex mutex;  ///< For the rest.
  std::condition_variable changed;
  std::vector<SocketEvent> events;
  bool is_woken = false;
};

/// A visitor until its request is answered, and then perhaps a WebSocket.
class WebServer::Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Hub& hub, Tcp::socket socket, uint64_t number)
      : hub_(hub), number_(number), stream_(std::move(socket)), deadline_(hub.context) {}

  void start() {
    end_in(request_time);
    parser_.header_limit(max_header_bytes);
    http::async_read_header(stream_.next_layer(), buffer_, parser_,
                            then(&Connection::answer, &Connection::refuse_malformed));
  }

  void send(std::string bytes) {
    if (is_closing_) return;
    if (unsent_.size() == max_unsent_messages) return end();
    unsent_.push_back(std::move(bytes));
    if (unsent_.size() == 1) write();
  }

  void close(websocket::close_code code, std::string_view reason) {
    if (std::exchange(is_closing_, true)) return;
    end_in(std::chrono::seconds(1));
    size_t length = std::min<size_t>(reason.size(), 120);  // all that the protocol has room for
    while (length < reason.size() && is_continuation(reason[length])) --length;
    stream_.async_close({code, std::string(reason.substr(0, length))}, then(&Connection::end));
  }

  void resume() {
    waiting_messages_ = waiting_bytes_ = 0;
    if (std::exchange(is_paused_, false)) read();
  }

  void end() {
    const auto self = shared_from_this();
    ErrorCode ignored;
    std::ignore = stream_.next_layer().close(ignored);
    deadline_.cancel();
    hub_.visitors.erase(number_);
    if (hub_.sockets.erase(number_) > 0) hub_.report(SocketEvent::Kind::Closed, number_);
  }

 private:
  using Step = void (Connection::*)();

  /// One type for all handlers keeps Beast's templates few.
  struct Handler {
    std::shared_ptr<Connection> self;
    Step on_success, on_failure;

    void operator()(const ErrorCode& error, size_t /*bytes*/ = 0) const {
      (*self.*(error ? on_failure : on_success))();
    }
  };

  Handler then(Step on_success, Step on_failure = &Connection::end) {
    return {shared_from_this(), on_success, on_failure};
  }
  void idle() {}

  void end_in(std::chrono::seconds time) {
    deadline_.expires_after(time);
    deadline_.async_wait(then(&Connection::end, &Connection::idle));
  }

  void respond(std::string response) {
    unsent_.push_back(std::move(response));
    asio::async_write(stream_.next_layer(), asio::buffer(unsent_.front()), then(&Connection::linger));
  }

  /// Closing with a body unread would reset the connection, and the answer might be lost.
  void linger() {
    ErrorCode ignored;
    std::ignore = stream_.next_layer().shutdown(Tcp::socket::shutdown_send, ignored);
    stream_.next_layer().async_read_some(buffer_.prepare(4096), then(&Connection::linger));
  }

  void refuse_malformed() {
    respond(http_response("400 Bad Request", "plain", "The request is malformed or too long.\n"));
  }

  void answer() {
    const auto& request = parser_.get();
    const std::string_view target = viewed(request.target()), path = target.substr(0, target.find('?'));
    ErrorCode ignored;
    const Visitor visitor{target, viewed(request[http::field::host]), viewed(request[http::field::origin]),
                          stream_.next_layer().local_endpoint(ignored).address().to_string()};
    if (const std::string_view refusal = hub_.access->refusal(visitor); !refusal.empty())
      return respond(http_response("403 Forbidden", "plain", fmt::format("{}\n", refusal)));
    if (request.method() == http::verb::get && path == "/") return respond(http_response("200 OK", "html", hub_.page));
    if (path != "/socket" || !websocket::is_upgrade(request))
      return respond(http_response("404 Not Found", "plain", "There is only the viewer here.\n"));
    stream_.set_option(websocket::stream_base::timeout{request_time, silent_time, true});
    stream_.read_message_max(max_message_bytes);
    stream_.auto_fragment(false);
    stream_.binary(true);
    stream_.async_accept(request, then(&Connection::open));
  }

  void open() {
    if (hub_.sockets.size() == max_sockets)
      return close(websocket::close_code::try_again_later, fmt::format("{} pages are connected already", max_sockets));
    if (hub_.visitors.erase(number_) == 0) return;
    deadline_.cancel();
    hub_.sockets[number_] = shared_from_this();
    hub_.report(SocketEvent::Kind::Opened, number_);
    read();
  }

  void read() {
    buffer_.clear();
    stream_.async_read(buffer_, then(&Connection::pass_on));
  }

  void pass_on() {
    hub_.report(stream_.got_text() ? SocketEvent::Kind::Text : SocketEvent::Kind::Binary, number_,
                boost::beast::buffers_to_string(buffer_.data()));
    waiting_bytes_ += buffer_.size();
    is_paused_ = ++waiting_messages_ >= max_waiting_messages || waiting_bytes_ >= max_waiting_bytes;
    if (!is_paused_) read();
  }

  void write() { stream_.async_write(asio::buffer(unsent_.front()), then(&Connection::write_next)); }

  void write_next() {
    unsent_.pop_front();
    if (!unsent_.empty() && !is_closing_) write();
  }

  Hub& hub_;
  uint64_t number_;
  websocket::stream<Tcp::socket, false> stream_;
  asio::steady_timer deadline_;
  boost::beast::flat_buffer buffer_;
  http::request_parser<http::empty_body> parser_;
  std::deque<std::string> unsent_;
  size_t waiting_messages_ = 0, waiting_bytes_ = 0;
  bool is_paused_ = false, is_closing_ = false;
};

/// Visitors who say nothing make way for new ones, and never for a socket that is open.
void WebServer::Hub::accept() {
  acceptor.async_accept([this](const ErrorCode& error, Tcp::socket socket) {
    if (!acceptor.is_open()) return;
    accept();
    if (error) return;
    if (visitors.size() == max_visitors) visitors.begin()->second->end();
    ErrorCode ignored;
    std::ignore = socket.set_option(Tcp::no_delay(true), ignored);
    keep_from_children(socket.native_handle());
    const uint64_t number = ++last_number;
    (visitors[number] = std::make_shared<Connection>(*this, std::move(socket), number))->start();
  });
}

void WebServer::Hub::report(SocketEvent::Kind kind, uint64_t socket, std::string bytes) {
  const std::scoped_lock lock(mutex);
  events.push_back({kind, socket, seconds_now(), std::move(bytes)});
  changed.notify_all();
}

void WebServer::Hub::with_connection(uint64_t socket, std::function<void(Connection&)> work) {
  asio::post(context, [this, socket, work = std::move(work)] {
    if (const auto found = sockets.find(socket); found != sockets.end()) work(*std::shared_ptr(found->second));
  });
}

WebServer::WebServer(const std::string& host, std::optional<uint16_t> port, std::string page)
    : hub_(std::make_unique<Hub>()) {
  Hub& hub = *hub_;
  ErrorCode error;
  const auto found = Tcp::resolver(hub.context).resolve(host, "", Tcp::resolver::passive, error);
  if (error) fail("--host {}: {}", quote(host), error.message());
  hub.endpoint = *found.begin();
  hub.acceptor.open(hub.endpoint.protocol());
  hub.acceptor.set_option(Tcp::acceptor::reuse_address(true));
  keep_from_children(hub.acceptor.native_handle());
  for (uint16_t attempt = 0; attempt == 0 || (error == asio::error::address_in_use && !port && attempt < ports_to_try);
       ++attempt) {
    hub.endpoint.port(port.value_or(usual_port + attempt));
    std::ignore = hub.acceptor.bind(hub.endpoint, error);
  }
  if (!error) std::ignore = hub.acceptor.listen(Tcp::acceptor::max_listen_connections, error);
  if (error)
    fail("cannot listen on {}:{}: {}. --port 0 picks a free port", bracketed(host), hub.endpoint.port(),
         error.message());
  hub.endpoint = hub.acceptor.local_endpoint();
  hub.host = hub.endpoint.address().is_unspecified() ? asio::ip::host_name() : host;
  hub.access =
      std::make_unique<Access>(is_loopback() ? std::vector{host} : std::vector{hub.host, asio::ip::host_name()});
  hub.page = std::move(page);
  hub.accept();
  hub.thread = std::thread([&hub] { hub.context.run(); });
}

WebServer::~WebServer() {
  asio::post(hub_->context, [&hub = *hub_] {
    hub.acceptor.close();
    while (!hub.visitors.empty()) hub.visitors.begin()->second->end();
    for (const auto& [number, connection] : hub.sockets)
      connection->close(websocket::close_code::going_away, "The server has stopped.");
    // Beast's own timers may have long to run.
    const auto grace =
        std::make_shared<asio::steady_timer>(hub.context, std::chrono::milliseconds(hub.sockets.empty() ? 0 : 200));
    grace->async_wait([grace, &hub](const ErrorCode& /*error*/) { hub.context.stop(); });
  });
  hub_->thread.join();
}

std::string WebServer::url() const {
  return fmt::format("http://{}:{}/?token={}", bracketed(hub_->host), hub_->endpoint.port(), hub_->access->token());
}

std::string WebServer::tunnel_command() const {
  const passwd* const user = getpwuid(getuid());
  const asio::ip::address address = hub_->endpoint.address();
  return fmt::format("ssh -N -L {0}:{1}:{0} {2}", hub_->endpoint.port(),
                     address.is_unspecified() ? "localhost" : bracketed(address.to_string()),
                     shell_word((user != nullptr ? std::string(user->pw_name) + "@" : "") + asio::ip::host_name()));
}

bool WebServer::is_loopback() const { return hub_->endpoint.address().is_loopback(); }

std::vector<SocketEvent> WebServer::take_events() {
  const std::scoped_lock lock(hub_->mutex);
  if (!hub_->events.empty()) {
    asio::post(hub_->context, [&hub = *hub_] {
      for (const auto& [number, connection] : hub.sockets) connection->resume();
    });
  }
  return std::exchange(hub_->events, {});
}

void WebServer::wait(double seconds) {
  std::unique_lock lock(hub_->mutex);
  hub_->changed.wait_for(lock, std::chrono::duration<double>(seconds),
                         [this] { return hub_->is_woken || !hub_->events.empty(); });
  hub_->is_woken = false;
}

void WebServer::wake() {
  const std::scoped_lock lock(hub_->mutex);
  hub_->is_woken = true;
  hub_->changed.notify_all();
}

void WebServer::send(uint64_t socket, std::string bytes) {
  hub_->with_connection(
      socket, [bytes = std::move(bytes)](Connection& connection) mutable { connection.send(std::move(bytes)); });
}

void WebServer::expel(uint64_t socket, const std::string& reason) {
  hub_->with_connection(
      socket, [reason](Connection& connection) { connection.close(websocket::close_code::policy_error, reason); });
}

}  // namespace sundog
