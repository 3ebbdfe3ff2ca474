#pragma once

#include <string>

#include <simcheck/properties/search/campaign/campaign.hpp>
#include <simcheck/properties/search/verdict/summary.hpp>

namespace simcheck::detail::campaign {

/// A campaign's findings, then its verdict and what it covered.
std::string describe(const CampaignReport& report, const verdict::Wording& wording = {});

}  // namespace simcheck::detail::campaign
