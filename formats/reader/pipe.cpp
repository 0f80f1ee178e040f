#include "formats/reader/pipe.h"

#include <sys/socket.h>

#include <cerrno>

#include "core/error.h"

namespace sundog {
namespace {

/// Each value is preceded by the length of an error message, which is zero if the value follows instead.
using ErrorLength = uint16_t;

bool may_try_again() { return errno == EAGAIN || errno == EINTR; }

}  // namespace

std::string helper_greeting() { return "sundog-read " SUNDOG_VERSION; }

void Pipe::send_bytes(const void* bytes, size_t size) {
  const ErrorLength none = 0;
  write(&none, sizeof(none));
  write(bytes, size);
}

void Pipe::send(std::string_view text) {
  send(uint64_t{text.size()});
  send_bytes(text.data(), text.size());
}

void Pipe::send_error(const std::string& message) {
  const auto length = static_cast<ErrorLength>(std::min<size_t>(message.size(), UINT16_MAX));
  write(&length, sizeof(length));
  write(message.data(), length);
}

void Pipe::write(const void* bytes, size_t size) {
  for (std::string_view rest(static_cast<const char*>(bytes), size); !rest.empty();) {
    const std::string_view piece = rest.substr(0, buffer_bytes - unsent_.size());
    unsent_ += piece;
    rest.remove_prefix(piece.size());
    if (unsent_.size() == buffer_bytes) flush();
  }
}

void Pipe::flush() {
  for (std::string_view rest = unsent_; !rest.empty();) {
    const ssize_t count = ::send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (count >= 0) {
      bytes_crossed_ += static_cast<size_t>(count);
      rest.remove_prefix(static_cast<size_t>(count));
    } else if (may_try_again()) {
      on_silence_(bytes_crossed_);
    } else {
      break;  // the other side has gone, and the next value to be received tells why
    }
  }
  unsent_.clear();
}

void Pipe::refill() {
  ssize_t count = 0;
  while ((count = recv(socket_, received_.data(), received_.size(), 0)) < 0 && may_try_again())
    on_silence_(bytes_crossed_);
  if (count <= 0) throw Error(end_message_);
  bytes_crossed_ += static_cast<size_t>(count);
  unread_ = {received_.data(), static_cast<size_t>(count)};
}

void Pipe::read(void* bytes, size_t size) {
  for (size_t got = 0; got < size;) {
    if (unread_.empty()) refill();
    const size_t count = unread_.copy(static_cast<char*>(bytes) + got, size - got);
    unread_.remove_prefix(count);
    got += count;
  }
}

void Pipe::receive_bytes(void* bytes, size_t size) {
  flush();
  ErrorLength length = 0;
  read(&length, sizeof(length));
  if (length > 0) {
    std::string message(length, '\0');
    read(message.data(), length);
    throw Error(message);
  }
  read(bytes, size);
}

std::string Pipe::receive_text() {
  std::string text(receive<uint64_t>(), '\0');
  receive_bytes(text.data(), text.size());
  return text;
}

}  // namespace sundog
