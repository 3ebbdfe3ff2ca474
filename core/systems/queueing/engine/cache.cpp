#include <list>

#include <simcheck/core/systems/queueing/engine/elements.hpp>

namespace simcheck::queueing::detail::engine {
namespace {

using Item = std::uint32_t;
constexpr std::uint32_t uncached = ~std::uint32_t{0};

/// What a cache holds, under one family of replacement strategies.
class Contents {
 public:
  Contents() = default;
  Contents(const Contents&) = delete;
  Contents& operator=(const Contents&) = delete;
  virtual ~Contents() = default;

  /// Returns whether it was a hit.
  virtual bool request(Item item) = 0;
};

/// LRU, FIFO and SFIFO: each list has a head and a tail.
class OrderedLists final : public Contents {
 public:
  explicit OrderedLists(const Node& cache)
      : cache_(&cache), lists_(cache.lists.size()), places_(cache.items) {}

  bool request(Item item) override {
    const Where was = places_[item];
    if (was.list == uncached) {
      lists_[0].push_front(item);
      places_[item] = {0, lists_[0].begin()};
      if (is_over(0)) {
        places_[lists_[0].back()].list = uncached;
        lists_[0].pop_back();
      }
      return false;
    }
    const std::uint32_t above = was.list + 1;
    if (above == lists_.size()) {
      if (cache_->replacement == Replacement::lru) put(item, was.list, lists_[was.list].begin());
      return true;
    }
    const auto vacated = std::next(was.entry);
    put(item, above, lists_[above].begin());
    if (is_over(above)) {
      const bool in_place = cache_->replacement == Replacement::fifo;
      put(lists_[above].back(), was.list, in_place ? vacated : lists_[was.list].begin());
    }
    return true;
  }

 private:
  struct Where {
    std::uint32_t list = uncached;
    std::list<Item>::iterator entry;
  };

  [[nodiscard]] bool is_over(std::size_t list) const {
    return lists_[list].size() > cache_->lists[list];
  }

  void put(Item item, std::uint32_t list, std::list<Item>::iterator before) {
    Where& place = places_[item];
    lists_[list].splice(before, lists_[place.list], place.entry);
    place.list = list;
  }

  const Node* cache_;
  std::vector<std::list<Item>> lists_;
  std::vector<Where> places_;
};

/// RR: whatever has to make room is picked at random.
class RandomLists final : public Contents {
 public:
  RandomLists(const Node& cache, const Stream& stream)
      : cache_(&cache), stream_(stream), lists_(cache.lists.size()), places_(cache.items) {}

  bool request(Item item) override {
    const Where was = places_[item];
    const bool hit = was.list != uncached;
    const std::uint32_t above = hit ? was.list + 1 : 0;
    if (above == lists_.size()) return true;
    std::vector<Item>& target = lists_[above];
    if (target.size() == cache_->lists[above]) {
      const std::size_t position = stream_.below(target.size());
      put(target[position], was);
      put(item, {above, position});
      return hit;
    }
    if (hit) {
      put(lists_[was.list].back(), was);
      lists_[was.list].pop_back();
    }
    target.push_back(item);
    places_[item] = {above, target.size() - 1};
    return hit;
  }

 private:
  struct Where {
    std::uint32_t list = uncached;
    std::size_t position = 0;
  };

  void put(Item item, Where place) {
    places_[item] = place;
    if (place.list != uncached) lists_[place.list][place.position] = item;
  }

  const Node* cache_;
  Stream stream_;
  std::vector<std::vector<Item>> lists_;
  std::vector<Where> places_;
};

class Cache final : public Router {
 public:
  Cache(Simulation& simulation, std::size_t index)
      : Router(simulation, index), spends_budget_(!has_timed_service(simulation.layout())) {
    if (node().replacement == Replacement::rr) {
      contents_ =
          std::make_unique<RandomLists>(node(), simulation.stream(index, 0, Purpose::choice));
    } else {
      contents_ = std::make_unique<OrderedLists>(node());
    }
    for (std::size_t r = 0; r < classes(); ++r) {
      popularity_.push_back(sampler(node().visits[r].popularity, r, Purpose::service));
    }
  }

 private:
  void handle(Job& job) override {
    if (!popularity_[job.job_class]) return;
    const bool hit = contents_->request(static_cast<Item>(number(popularity_[job.job_class]) - 1));
    if (hit) ++meter(job.job_class).hits;
    if (spends_budget_) simulation().count_completion();
    simulation().notify(hit ? Happening::hit : Happening::miss, *this, &job);
    const Visit& visit = node().visits[job.job_class];
    job.job_class = static_cast<std::uint16_t>(hit ? *visit.hit_class : *visit.miss_class);
  }

  bool spends_budget_;
  std::unique_ptr<Contents> contents_;
  std::vector<Sampler> popularity_;
};

}  // namespace

std::unique_ptr<Element> make_cache(Simulation& simulation, std::size_t node) {
  return std::make_unique<Cache>(simulation, node);
}

}  // namespace simcheck::queueing::detail::engine
