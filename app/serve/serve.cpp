// sundog serve: the viewer's loop, with pages at the other end of WebSockets in place of a window.
#include "app/jobs/stop_signals.h"
#include "app/serve/followed_input.h"
#include "app/serve/interface_stream.h"
#include "app/serve/link_pace.h"
#include "app/serve/picture_stream.h"
#include "app/serve/upload.h"
#include "app/serve/web_server.h"
#include "app/viewer/interface/interface.h"
#include "core/embedded.h"
#include "formats/image/stb_encoders.h"

SUNDOG_EMBED(page_markup, SUNDOG_PAGE "/page.html")
SUNDOG_EMBED(page_drawing, SUNDOG_PAGE "/drawing.js")
SUNDOG_EMBED(page_input, SUNDOG_PAGE "/input.js")
SUNDOG_EMBED(page_link, SUNDOG_PAGE "/link.js")

namespace sundog {
namespace {

// Seconds.
/// No window is swapped here, so a GPU has more of each 60th than on the desktop.
constexpr double served_answer_time = 0.009;
constexpr double following_wait = 0.01;

struct Client {
  LinkPace pace;
  PictureStream picture;
  DrawLists lists;
  JsonOutput state;
  uint64_t atlas = 0, planes = 0, inputs = 0;
  std::unique_ptr<Upload> upload;
};

/// All clients see one viewer, in the size of the page that was last resized or given the focus.
class ServedViewer {
 public:
  ServedViewer(const ServeOptions& options, WebServer& server)
      : options_(options),
        server_(server),
        session_(options, {[&server] { server.wake(); }, served_answer_time, options.window.denoises_motion,
                           options.follows ? SavedScenes::AreInputs : SavedScenes::Reopened}),
        interface_(
            session_, options.window.shows_panels, [&server] { server.wake(); },
            [this](const std::string& name, std::string_view bytes) {
              Packet packet;
              packet.header["download"] = {name, packet.attach(bytes)};
              send(actor_, packet);
            }) {
    ImGuiIO& io = ImGui::GetIO();
    io.BackendFlags |= ImGuiBackendFlags_RendererHasVtxOffset;
    io.ClipboardUserData = this;
    io.GetClipboardTextFn = [](void* self) { return static_cast<ServedViewer*>(self)->clipboard_.c_str(); };
    io.SetClipboardTextFn = [](void* self, const char* text) { static_cast<ServedViewer*>(self)->copy(text); };
    interface_.planes.texture = std::bit_cast<ImTextureID>(uintptr_t{1});
    if (options.follows) followed_.emplace(options.request.inputs.front());
  }

  ExitStatus run() {
    while (!interface_.commands.has_quit() && stop_signal() == 0 && (!followed_ || followed_->poll(session_))) {
      // While events wait here, the sockets are not read.
      for (const SocketEvent& event : interface_.events.empty() ? server_.take_events() : std::vector<SocketEvent>())
        receive(event);
      const bool is_watched = !clients_.empty() && size_.width > 0;
      if (is_watched || (!interface_.events.empty() && size_.width > 0)) {
        server_.wait(run_frame());
        continue;
      }
      interface_.events = {};
      session_.update(0, 0, true);
      if (session_.scene() == nullptr && !session_.is_loading() && size_.width == 0) return ExitStatus::Failed;
      server_.wait(followed_ ? following_wait : interface_.patience());
    }
    if (!interface_.commands.has_quit()) rescue_edits();
    if (followed_) followed_->report_saves(session_);
    return stop_status(ExitStatus::Done);
  }

  bool has_loader() const { return session_.has_loader(); }

 private:
  void send(uint64_t socket, const Packet& packet) {
    const auto client = clients_.find(socket);
    if (client == clients_.end()) return;
    std::string bytes = packet.bytes();
    client->second.pace.note_sent(seconds_now(), bytes.size());
    server_.send(socket, std::move(bytes));
  }

  void copy(const char* text) { send(actor_, {{{"clipboard", clipboard_ = text}}}); }

  void leave(uint64_t socket) {
    if (clients_.erase(socket) > 0 && socket == actor_) interface_.events.push({InputEvent::Kind::Blur});
  }

  void receive(const SocketEvent& event) {
    if (event.kind == SocketEvent::Kind::Closed) return leave(event.socket);
    if (event.kind == SocketEvent::Kind::Opened) {
      clients_[event.socket];
      // It is small, so its acknowledgement measures the delay.
      return send(event.socket, {{{"limits",
                                   {{"side", max_page_side},
                                    {"pixels", max_page_pixels},
                                    {"message", max_message_bytes},
                                    {"upload", max_upload_bytes},
                                    {"files", max_upload_files}}}}});
    }
    if (!clients_.contains(event.socket)) return;
    Client& client = clients_.at(event.socket);
    try {
      if (event.kind == SocketEvent::Kind::Text) return obey(decode_message(event.bytes), event, client);
      if (!client.upload) fail("there are bytes without an upload");
      client.upload->append(event.bytes);
    } catch (const std::exception& error) {
      print_warning(fmt::format("closed a connection: {}", error.what()));
      server_.expel(event.socket, error.what());
      leave(event.socket);
    }
  }

  void obey(const ClientMessage& message, const SocketEvent& event, Client& client) {
    if (const auto* const events = std::get_if<std::vector<InputEvent>>(&message)) {
      // What another page holds down would otherwise stay down.
      if (std::exchange(actor_, event.socket) != event.socket) interface_.events.push({InputEvent::Kind::Blur});
      for (const InputEvent& input : *events) interface_.events.push(input);
      ++client.inputs;
    } else if (const auto* const size = std::get_if<PageSize>(&message)) {
      size_ = *size;
    } else if (const auto* const paste = std::get_if<Paste>(&message)) {
      clipboard_ = paste->text;
    } else if (const auto* const file = std::get_if<UploadStart>(&message)) {
      if (!client.upload) client.upload = std::make_unique<Upload>(options_.request.load.confine);
      client.upload->start_file(*file);
    } else if (std::holds_alternative<Drop>(message)) {
      if (!client.upload) fail("there is a drop without files");
      interface_.commands.drop(std::exchange(client.upload, nullptr)->finish());
    } else if (!client.pace.note_acknowledged(event.time, std::get<Acknowledgement>(message).held_seconds)) {
      fail("a frame was acknowledged that was not sent");
    }
  }

  /// Returns how long to wait for the next.
  double run_frame() {
    const Stopwatch stopwatch;
    ImGuiIO& io = ImGui::GetIO();
    io.DisplaySize = {static_cast<float>(size_.width) / size_.density,
                      static_cast<float>(size_.height) / size_.density};
    io.DisplayFramebufferScale = {size_.density, size_.density};
    if (interface_.theme.refresh(options_.window.ui_scale.value_or(1), size_.density)) {
      atlas_.clear();
      ++atlas_version_;
    }
    interface_.run_frame(route());
    if (!interface_.events.empty() && since_streaming_.seconds() < served_answer_time) return 0;
    since_streaming_ = {};
    picture_.follow(session_);
    const DrawLists lists = pack_draw_lists();
    double wait = !interface_.events.empty()              ? 0
                  : interface_.is_restless() || followed_ ? following_wait
                                                          : interface_.patience();
    for (auto& [socket, client] : clients_) {
      if (client.pace.next_send_time(seconds_now()) <= seconds_now()) stream(socket, client, lists);
      const double now = seconds_now(),
                   due = client.lists != lists || client.state != state() || client.planes != interface_.planes.serial()
                             ? 0
                             : client.picture.next_time(picture_);
      wait = clamp(max(client.pace.next_send_time(now), due) - now, 0.0, wait);
    }
    if (session_.render_thread() != nullptr) session_.render_thread()->frame_was_shown();
    interface_.log.add({.milliseconds = static_cast<float>(1e3 * stopwatch.seconds())});
    return wait;
  }

  JsonOutput state() const {
    const auto [x, y, width, height] = interface_.picture_area();
    return {{"title", interface_.title()},
            {"size", {size_.width, size_.height}},
            {"density", size_.density},
            {"area", {x, y, width, height}},
            {"is_typing", ImGui::GetIO().WantTextInput}};
  }

  void stream(uint64_t socket, Client& client, const DrawLists& lists) {
    Packet packet;
    if (const JsonOutput now = state(); std::exchange(client.state, now) != now) packet.header["state"] = now;
    if (std::exchange(client.atlas, atlas_version_) != atlas_version_) {
      if (atlas_.empty()) atlas_ = encode_atlas();
      packet.header["atlas"] = packet.attach(atlas_);
    }
    if (const ScanPlanes& planes = interface_.planes; std::exchange(client.planes, planes.serial()) != planes.serial())
      packet.header["planes"] = packet.attach(encode_png(planes.image(), {}));
    add_draw_lists(lists, client.lists, packet);
    // After a fault of the GPU the last picture stays, and the scene can still be saved.
    has_failed_ = has_failed_ || !session_.attempt([&] {
      client.picture.add(picture_, seconds_now(), client.pace.bytes_per_second(), packet);
    });
    if (has_failed_) picture_ = {};
    if (packet.header.empty()) return;
    if (interface_.events.empty()) packet.header["heard"] = {client.inputs, session_.request()};
    send(socket, packet);
  }

  std::string route() const {
    const auto client = clients_.find(actor_);
    if (client == clients_.end()) return "A browser";
    const LinkPace& pace = client->second.pace;
    return fmt::format("A browser, at {:.0f} Mbit/s and {:.0f} ms there and back", 8e-6 * pace.bytes_per_second(),
                       1e3 * pace.round_trip());
  }

  /// A scheduler or Ctrl-C ends the server without a page to ask.
  void rescue_edits() {
    if (!session_.has_unsaved_edits()) return;
    Path file = "sundog-unsaved.json";
    for (int number = 2; std::filesystem::exists(file); ++number) file = fmt::format("sundog-unsaved-{}.json", number);
    if (session_.save_scene(file)) say("The unsaved edits are in {}.", std::filesystem::absolute(file).string());
  }

  const ServeOptions& options_;
  WebServer& server_;
  const std::unique_ptr<ImGuiContext, void (*)(ImGuiContext*)> context_{ImGui::CreateContext(), ImGui::DestroyContext};
  ViewerState session_;
  Interface interface_;
  std::optional<FollowedInput> followed_;
  std::map<uint64_t, Client> clients_;
  uint64_t actor_ = 0;  ///< Whose input came last.
  PageSize size_;
  ShownPicture picture_;
  std::string clipboard_, atlas_;
  uint64_t atlas_version_ = 0;
  Stopwatch since_streaming_;
  bool has_failed_ = false;
};

}  // namespace

ExitStatus run_serve(const ServeOptions& options) {
  if (options.request.render.values().denoises) require_denoiser();
  catch_stop_signals(true);
  catch_hangup();
  WebServer server(options.host, options.port,
                   fmt::format("{}<script type=\"module\">\n{}{}{}</script>\n", page_markup(), page_drawing(),
                               page_input(), page_link()));
  if (!server.is_loopback())
    print_warning(
        "the link is not encrypted: anyone on its way can read the token, and then your files. An SSH tunnel to "
        "127.0.0.1 is safe");
  fmt::print("{}\n", server.url());
  std::fflush(stdout);
  tell(options, "From another machine, run this, and then open that address there: {}", server.tunnel_command());
  ServedViewer viewer(options, server);
  const ExitStatus status = viewer.run();
  if (viewer.has_loader()) std::_Exit(static_cast<int>(status));  // a load ends only between files
  return status;
}

}  // namespace sundog
