#include "app/serve/access.h"

#include <sys/random.h>

#include <algorithm>
#include <array>

#include "core/error.h"
#include "core/text.h"

namespace sundog {
namespace {

/// Its time tells nothing of how much of a guess was right.
bool is_same_secret(std::string_view guess, std::string_view secret) {
  if (guess.size() != secret.size()) return false;
  volatile int difference = 0;
  for (size_t i = 0; i < secret.size(); ++i) difference = difference | (guess[i] ^ secret[i]);
  return difference == 0;
}

std::string_view token_in(std::string_view target) {
  for (const std::string_view key : {"?token=", "&token="}) {
    if (const size_t start = target.find(key); start != target.npos && start >= target.find('?')) {
      target.remove_prefix(start + key.size());
      return target.substr(0, target.find('&'));
    }
  }
  return {};
}

/// Without its port, which a tunnel may change, or the brackets of an IPv6 address.
std::string host_name(std::string_view host) {
  if (const size_t colon = host.rfind(':'); colon != host.npos && parse_integer(host.substr(colon + 1)))
    host = host.substr(0, colon);
  return lowercase(host.starts_with('[') && host.ends_with(']') ? host.substr(1, host.size() - 2) : host);
}

}  // namespace

Access::Access(std::vector<std::string> host_names) : host_names_(std::move(host_names)) {
  for (std::string& name : host_names_) name = lowercase(name);
  host_names_.insert(host_names_.end(), {"localhost", "127.0.0.1", "::1"});
  std::array<unsigned char, 24> bytes{};
  if (getentropy(bytes.data(), bytes.size()) != 0) fail("the system gives no random numbers for a token");
  for (const unsigned char byte : bytes) token_ += fmt::format("{:02x}", byte);
}

/// The Host keeps out a site whose name is made to resolve to this machine, and the Origin any other site's scripts.
std::string_view Access::refusal(const Visitor& visitor) const {
  const std::string host = host_name(visitor.host);
  if (host != visitor.local_address && std::ranges::count(host_names_, host) == 0)
    return "This server does not answer to that host name.";
  const std::string origin = lowercase(visitor.origin), own = "://" + lowercase(visitor.host);
  if (!origin.empty() && origin != "http" + own && origin != "https" + own)
    return "Requests from other sites are refused.";
  if (!is_same_secret(token_in(visitor.target), token_))
    return "The token is missing or wrong. Open the whole address that sundog printed.";
  return {};
}

}  // namespace sundog
