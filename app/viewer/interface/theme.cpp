#include "app/viewer/interface/theme.h"

#include "app/viewer/interface/widgets.h"
#include "assets/presets.h"
#include "core/embedded.h"
#include "session/output/display_image.h"
#include "session/render_session.h"

SUNDOG_EMBED(interface_font, SUNDOG_FONT)

namespace sundog {
namespace {

constexpr int thumbnail_side = 88;

/// On the CPU, which leaves a GPU to the picture.
std::vector<DisplayImage> render_thumbnails(const std::atomic<bool>& is_ending) {
  RenderSession session(Device({DeviceRequest::Kind::Cpu}));
  SceneEditor editor(nullptr);
  std::vector<DisplayImage> thumbnails;
  const auto render = [&](const MaterialEdit& material, const EnvironmentEdit& environment) {
    if (is_ending) return;
    Warnings none;
    const Scene scene = preset_sampler(material, environment, editor);
    const Camera camera = scene.camera.value_or(Camera{});
    session.commit(scene, none);
    const RenderSettings settings{.width = thumbnail_side,
                                  .height = thumbnail_side,
                                  .samples = 32,
                                  .max_depth = 6,
                                  .guiding = Guiding::Off,
                                  .clamp = 4};
    thumbnails.push_back(tone_map(session.render({&camera, 1}, settings).read_film().image, 0, ToneMap::Neutral));
  };
  for (const auto& [name, material] : material_presets()) render(material, {LightSource::Softbox});
  for (const auto& [name, environment] : environment_presets())
    render({.color = gray(0.9f), .roughness = 0.08f, .numbers = {{"metallic", 0.8f}}}, environment);
  return thumbnails;
}

template <class T>
std::vector<std::string_view> names_of(const std::vector<Named<T>>& presets) {
  std::vector<std::string_view> names(presets.size());
  std::ranges::transform(presets, names.begin(), &Named<T>::name);
  return names;
}

void set_style(float scale) {
  ImGuiStyle& style = ImGui::GetStyle() = ImGuiStyle();
  ImGui::StyleColorsDark(&style);
  style.WindowPadding = {12, 10};
  style.FramePadding = {7, 4};
  style.ItemSpacing = {8, 6};
  style.FrameRounding = style.GrabRounding = style.TabRounding = style.PopupRounding = style.ChildRounding = 3;
  style.WindowBorderSize = 0;
  const auto paint = [&style](std::initializer_list<ImGuiCol> parts, ImVec4 shade) {
    for (const ImGuiCol part : parts) style.Colors[part] = shade;
  };
  paint({ImGuiCol_WindowBg}, {0.115f, 0.12f, 0.135f, 1});
  paint({ImGuiCol_MenuBarBg, ImGuiCol_PopupBg, ImGuiCol_TitleBg}, {0.08f, 0.085f, 0.095f, 1});
  paint({ImGuiCol_FrameBg, ImGuiCol_Button, ImGuiCol_Tab, ImGuiCol_TitleBgActive}, {0.2f, 0.21f, 0.24f, 1});
  paint({ImGuiCol_FrameBgHovered, ImGuiCol_ButtonHovered, ImGuiCol_HeaderHovered, ImGuiCol_TabHovered,
         ImGuiCol_FrameBgActive},
        {0.29f, 0.3f, 0.34f, 1});
  paint({ImGuiCol_Header, ImGuiCol_HeaderActive, ImGuiCol_ButtonActive, ImGuiCol_TabActive, ImGuiCol_SliderGrab},
        {0.52f, 0.36f, 0.13f, 1});
  paint({ImGuiCol_CheckMark, ImGuiCol_SliderGrabActive, ImGuiCol_PlotLines, ImGuiCol_PlotHistogram},
        {0.96f, 0.69f, 0.28f, 1});
  paint({ImGuiCol_TextDisabled}, {0.62f, 0.63f, 0.67f, 1});
  paint({ImGuiCol_ModalWindowDimBg}, {0, 0, 0, 0.5f});
  style.ScaleAllSizes(scale);
}

}  // namespace

bool Theme::refresh(float scale, float density) {
  const bool has_thumbnails = has_rendered_.exchange(false);
  if (has_thumbnails) thumbnails_ = rendering_.get();
  if (!has_thumbnails && scale == scale_ && density == density_) return false;
  scale_ = scale;
  density_ = density;
  set_style(scale);
  build_texture();
  return true;
}

void Theme::build_texture() {
  // Latin, Greek, Cyrillic and punctuation, for the names of users' files.
  static constexpr ImWchar letters[] = {0x20, 0x24f, 0x370, 0x52f, 0x2010, 0x2027, 0xfffd, 0xfffd, 0};
  ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
  ImFontConfig font;
  font.FontDataOwnedByAtlas = false;
  atlas.Clear();
  atlas.AddFontFromMemoryTTF(const_cast<char*>(interface_font().data()), static_cast<int>(interface_font().size()),
                             std::round(15 * scale_ * density_), &font, letters);
  ImGui::GetIO().FontGlobalScale = 1 / density_;
  places_.resize(thumbnails_.size());
  for (int& place : places_) place = atlas.AddCustomRectRegular(thumbnail_side, thumbnail_side);
  unsigned char* texels = nullptr;
  int width = 0, height = 0;
  atlas.GetTexDataAsRGBA32(&texels, &width, &height);
  for (size_t i = 0; i < places_.size(); ++i) {
    const ImFontAtlasCustomRect& place = *atlas.GetCustomRectByIndex(places_[i]);
    for (int y = 0; y < thumbnail_side; ++y) {
      for (int x = 0; x < thumbnail_side; ++x) {
        const Vector3<uint8_t> code = thumbnails_[i].at(x, y);
        std::ranges::copy(std::array<uint8_t, 4>{code.x, code.y, code.z, 255},
                          texels + 4 * ((place.Y + y) * width + place.X + x));
      }
    }
  }
}

std::optional<size_t> Theme::choose_material() { return choose(names_of(material_presets()), 0); }
std::optional<size_t> Theme::choose_environment() {
  return choose(names_of(environment_presets()), material_presets().size());
}

std::optional<size_t> Theme::choose(const std::vector<std::string_view>& names, size_t first_thumbnail) {
  if (thumbnails_.empty() && !rendering_.valid()) {
    rendering_ = std::async(std::launch::async, [this] {
      std::vector<DisplayImage> rendered = render_thumbnails(is_ending_);
      has_rendered_ = true;
      wake_();
      return rendered;
    });
  }
  const size_t columns = names.size() % 6 == 0 ? 6 : 4;
  const float gap = ui::em(0.3f),
              side = max((ImGui::GetContentRegionAvail().x + gap) / static_cast<float>(columns) - gap, 1.0f);
  const float height = min(side, ui::em(4.4f)), crop = (1 - height / side) / 2,
              rounding = ImGui::GetStyle().FrameRounding;
  ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
  ImDrawList& list = *ImGui::GetWindowDrawList();
  std::optional<size_t> chosen;
  for (size_t i = 0; i < names.size(); ++i) {
    if (i % columns != 0) ImGui::SameLine(0, gap);
    const std::string name(names[i]);
    const ImVec2 low = ImGui::GetCursorScreenPos(), high{low.x + side, low.y + height};
    if (ImGui::InvisibleButton(name.c_str(), {side, height + ui::em(1.1f)})) chosen = i;
    if (first_thumbnail + i < places_.size()) {
      ImVec2 from, to;
      atlas.CalcCustomRectUV(atlas.GetCustomRectByIndex(places_[first_thumbnail + i]), &from, &to);
      const float edge = (to.x - from.x) / thumbnail_side, trim = (to.y - from.y) * (crop + 1.0f / thumbnail_side);
      list.AddImageRounded(atlas.TexID, low, high, {from.x + edge, from.y + trim}, {to.x - edge, to.y - trim},
                           IM_COL32_WHITE, rounding);
    } else {
      list.AddRectFilled(low, high, ImGui::GetColorU32(ImGuiCol_FrameBg), rounding);
    }
    if (ImGui::IsItemHovered())
      list.AddRect(low, high, ImGui::GetColorU32(ImGuiCol_CheckMark), rounding, 0, ui::em(0.12f));
    const float shrink = 0.86f;
    list.AddText(nullptr, ui::em(shrink),
                 {low.x + (side - shrink * ImGui::CalcTextSize(name.c_str()).x) / 2, high.y + ui::em(0.15f)},
                 ImGui::GetColorU32(ImGui::IsItemHovered() ? ImGuiCol_Text : ImGuiCol_TextDisabled), name.c_str());
  }
  return chosen;
}

}  // namespace sundog
