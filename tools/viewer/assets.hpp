#pragma once

#include <string_view>

// The files of the folder `page`.
namespace simcheck::detail::viewer::assets {

extern const std::string_view page_html;
extern const std::string_view page_css;
extern const std::string_view figures_css;
extern const std::string_view symbols_svg;
extern const std::string_view scripts;

}  // namespace simcheck::detail::viewer::assets
