// Who may talk to the server.
#pragma once

#include <string>
#include <vector>

namespace sundog {

/// The parts of a request that decide.
struct Visitor {
  std::string_view target, host, origin;  ///< The last is empty if there is no such header.
  std::string local_address;              ///< At which it arrived.
};

class Access {
 public:
  /// Makes a random token. Besides the loopback's names, the server answers to these.
  explicit Access(std::vector<std::string> host_names);

  const std::string& token() const { return token_; }
  /// Why it gets a 403; empty if it may come in.
  std::string_view refusal(const Visitor& visitor) const;

 private:
  std::string token_;
  std::vector<std::string> host_names_;
};

}  // namespace sundog
