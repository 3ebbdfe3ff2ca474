#include <simcheck/core/kernel/model/choice_source.hpp>
#include <simcheck/core/kernel/text/text.hpp>

namespace simcheck::detail::model {

std::string Choice::text() const {
  return drawn ? text::to_text(drawn->value) : std::to_string(value);
}

Supply CalmChoices::supply(Word label, std::uint32_t occurrence) {
  return {.calm_seed = base::combine(seed_, label.key() + occurrence) | 1};
}

std::int64_t CalmChoices::answer(const ChoiceRequest& request) {
  Random random(base::combine(seed_, request.label.key() + request.occurrence));
  switch (request.kind) {
    case ChoiceRequest::Kind::integer:
    case ChoiceRequest::Kind::delay:
      return random.between(request.low, request.high);
    case ChoiceRequest::Kind::flip:
      return request.odds && random.flip(*request.odds) ? 1 : 0;
    case ChoiceRequest::Kind::fault:
    case ChoiceRequest::Kind::time:
      break;
  }
  return request.usual;
}

}  // namespace simcheck::detail::model
