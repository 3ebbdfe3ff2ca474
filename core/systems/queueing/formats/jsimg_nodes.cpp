// A node of JMT has up to three sections: for input, for service and for output.

#include <algorithm>
#include <ranges>

#include <simcheck/core/systems/queueing/formats/jsimg_context.hpp>
#include <simcheck/core/systems/queueing/network/layout.hpp>

namespace simcheck::queueing::detail::formats {
namespace {

class JsimgNodeReader {
 public:
  JsimgNodeReader(std::size_t index, JsimgContext& context)
      : index_(index), node_(context.network.nodes[index]), context_(context) {}

  void read(const Xml& element) {
    const std::vector<Xml> sections = element.children("section");
    if (sections.empty() || sections.size() > 3)
      element.fail("expected from one to three sections");
    node_.kind = NodeKind::router;
    for (const Xml& section : sections) node_.kind = kind_from(section).value_or(node_.kind);
    // The output first, and the input last, since what it means depends on the servers.
    for (const Xml& section : std::views::reverse(sections)) read_section(section);
    for (const Xml& child : element.children()) check_setting(child);
  }

 private:
  static std::optional<NodeKind> kind_from(const Xml& section) {
    using enum NodeKind;
    const std::string_view name = section.attribute("className");
    if (name == "Queue" || name == "ServiceTunnel" || name == "Router" || name == "Linkage")
      return std::nullopt;
    const auto kind = choose<NodeKind>(name, {{"RandomSource", source},
                                              {"JobSink", sink},
                                              {"Server", queue},
                                              {"PreemptiveServer", queue},
                                              {"PSServer", queue},
                                              {"ExhaustivePollingServer", queue},
                                              {"GatedPollingServer", queue},
                                              {"LimitedPollingServer", queue},
                                              {"Delay", delay},
                                              {"ClassSwitch", class_switch},
                                              {"LogTunnel", logger},
                                              {"Fork", fork},
                                              {"Join", join},
                                              {"Storage", place},
                                              {"Enabling", transition},
                                              {"Timing", transition},
                                              {"Firing", transition}});
    if (!kind) section.refuse_feature("the section " + excerpt(name));
    return kind;
  }

  void read_section(const Xml& section) {
    using Read = void (JsimgNodeReader::*)(const Xml&);
    const std::string_view name = section.attribute("className");
    if (name == "Storage") return read_jsimg_storage(section);
    if (node_.kind == NodeKind::transition) return read_jsimg_modes(section, node_, context_);
    if (name == "Fork") link_all();
    refuse_server_types(section);
    shares_ = shares_ || name == "PSServer";
    const Read read_one =
        choose<Read>(name, {{"Queue", &JsimgNodeReader::read_of_queue},
                            {"Router", &JsimgNodeReader::read_of_router},
                            {"ClassSwitch", &JsimgNodeReader::read_of_class_switch},
                            {"LogTunnel", &JsimgNodeReader::read_of_logger},
                            {"Fork", &JsimgNodeReader::read_of_fork},
                            {"Join", &JsimgNodeReader::read_of_join}})
            .value_or(&JsimgNodeReader::read_of_server);
    for (const Xml& parameter : section.children("parameter")) (this->*read_one)(parameter);
  }

  /// They change the form of the parameters before them, so they are looked for first.
  static void refuse_server_types(const Xml& section) {
    for (const Xml& parameter : section.children("parameter")) {
      if (parameter.name() != "serverNames" || parameter.parts().size() < 2) continue;
      parameter.refuse_feature("a station with several types of server");
    }
  }

  /// Soft deadlines are only measured, and a quantum belongs to a discipline that is refused.
  void check_setting(const Xml& child) {
    const std::string_view tag = child.tag();
    for (const Xml& deadline :
         tag == "classSoftDeadlines" ? child.children() : std::vector<Xml>()) {
      if (real_from(deadline.text()) > 0)
        context_.warn(deadline, "the soft deadline has no effect, since lateness is not measured");
    }
    if (tag != "section" && tag != "classSoftDeadlines" && tag != "quantumSize" &&
        tag != "quantumSwitchoverTime") {
      child.refuse_feature("the element " + excerpt(tag));
    }
  }

  [[noreturn]] static void refuse_parameter(const Xml& parameter) {
    parameter.refuse_feature("the parameter " + excerpt(parameter.name()));
  }

  /// Calls `read(visit, entry)` for each class. An error stands only if the class gets here.
  template <class Read>
  void for_each_class(const Xml& parameter, const Read& read, bool on_leaving = false) {
    for (const auto& [job_class, entry] : parameter.by_class(context_.classes)) {
      try {
        read(node_.visits[job_class], entry);
      } catch (const InputError& error) {
        if (node_.kind == NodeKind::source && !on_leaving) throw;
        context_.deferred_errors.push_back({index_, job_class, on_leaving, error});
      }
    }
  }

  void read_laws(const Xml& parameter, Law Visit::* field) {
    for_each_class(parameter, [&](Visit& visit, const Xml& entry) {
      visit.*field = read_jsimg_law(entry, context_.laws);
    });
  }

  /// The meaning that all classes give a parameter.
  template <class T>
  [[nodiscard]] T common_choice(const Xml& parameter, Choices<T> choices) const {
    const std::vector<Xml> entries = parameter.parts();
    const Xml first = parameter.part(0);
    for (const Xml& entry : entries) {
      if (!choose(entry.type(), choices)) entry.refuse_type();
      if (entry.type() != first.type())
        entry.refuse_feature("a discipline that differs between classes");
    }
    return *choose(first.type(), choices);
  }

  void read_of_server(const Xml& parameter) {
    const std::string_view name = parameter.name();
    if (name == "maxJobs") {
      node_.servers = parameter.count();
    } else if (name == "SwitchoverStrategy") {
      read_laws(parameter, &Visit::switchover);
    } else if (name == "ServiceStrategy" || name == "ServerStrategy") {
      read_laws(parameter, &Visit::time);
    } else if (name == "PSStrategy") {
      using enum Scheduling;
      node_.scheduling = common_choice<Scheduling>(parameter, {{"EPSStrategy", ps},
                                                               {"DPSStrategy", dps},
                                                               {"GPSStrategy", gps},
                                                               {"EPSStrategyPriority", psprio},
                                                               {"DPSStrategyPriority", dpsprio},
                                                               {"GPSStrategyPriority", gpsprio}});
    } else if (name == "serviceWeights") {
      const bool weighted =
          node_.scheduling != Scheduling::ps && node_.scheduling != Scheduling::psprio;
      for_each_class(parameter, [&](Visit& visit, const Xml& entry) {
        if (!weighted && entry.number() != 1)
          context_.warn(entry, "the weight has no effect under plain PS");
        visit.weight = weighted ? entry.number() : 1;
      });
    } else if (name == "maxRunning") {
      running_ = parameter.number() < 1 ? unlimited : parameter.limit();
      if (!shares_ && running_ < node_.servers)
        parameter.refuse_feature("a limit on running jobs below the number of servers");
    } else if (name == "PreemptiveStrategy") {
      preemption_ = parameter;
    } else if (!read_power(parameter)) {
      check_plain_servers(parameter);
    }
  }

  bool read_power(const Xml& parameter) {
    const bool is_setup = parameter.name() == "setUpTime";
    if (!is_setup && parameter.name() != "delayOffTime") return false;
    read_laws(parameter, is_setup ? &Visit::setup : &Visit::delay_off);
    return true;
  }

  /// Newer versions describe even identical servers as a pool of one type.
  void check_plain_servers(const Xml& parameter) {
    const std::string_view name = parameter.name();
    if (name == "numberOfVisits" || name == "classParallelism") {
      for_each_class(parameter, [&](Visit& /*visit*/, const Xml& entry) {
        if (entry.number() != 1) entry.refuse_feature(fmt::format("{} other than 1", name));
      });
    } else if (name == "serverCompatibilities") {
      for_each_class(parameter.part(0), [](Visit& /*visit*/, const Xml& entry) {
        if (!entry.flag()) entry.refuse_feature("a server that is incompatible with a class");
      });
    } else if (name == "serversPerServerType") {
      if (parameter.part(0).count() != node_.servers)
        parameter.refuse_feature("a type of server whose number is not the station's");
    } else if (name != "serverNames" && name != "schedulingPolicy") {
      refuse_parameter(parameter);
    }
  }

  void read_of_queue(const Xml& parameter) {
    const std::string_view name = parameter.name();
    if (name == "size") {
      // JMT takes any size below 1 for no limit.
      node_.capacity = parameter.number() < 1 ? unlimited : parameter.limit();
      if (node_.capacity != unlimited && !is_station(node_))
        parameter.refuse_feature("a capacity at this kind of node");
    } else if (name == "dropStrategies") {
      for_each_class(parameter,
                     [this](Visit& visit, const Xml& entry) { read_drop_rule(visit, entry); });
    } else if (name == "retrialDistributions") {
      read_laws(parameter, &Visit::retrial);
    } else if (name == "Impatience") {
      for_each_class(parameter,
                     [this](Visit& visit, const Xml& entry) { read_impatience(visit, entry); });
    } else if (parameter.type() == "QueuePutStrategy") {
      read_order(parameter);
    } else if (parameter.type().ends_with("GetStrategy")) {
      read_polling(parameter);
    } else if (parameter.type() != "FCFSstrategy" && !read_power(parameter)) {
      if (name.ends_with("strategy")) parameter.refuse_type();
      refuse_parameter(parameter);
    }
  }

  void read_drop_rule(Visit& visit, const Xml& entry) {
    using enum WhenFull;
    // JMT's rule is the destination's alone, so one that cannot apply must not reach downstream.
    if (node_.capacity == unlimited) {
      if (entry.value() == "BAS blocking")
        context_.warn(entry, "the blocking rule has no effect, since the node has no capacity");
      return;
    }
    const auto rule = choose<WhenFull>(entry.value(), {{"drop", drop},
                                                       {"BAS blocking", block_after_service},
                                                       {"waiting queue", wait_outside},
                                                       {"retrial", retry}});
    if (!rule) entry.refuse_feature("the drop rule " + excerpt(entry.value()));
    visit.when_full = *rule;
  }

  void read_order(const Xml& parameter) {
    using enum Scheduling;
    if (node_.kind != NodeKind::queue) return;
    const auto order = common_choice<Scheduling>(parameter, {{"TailStrategy", fcfs},
                                                             {"HeadStrategy", lcfs},
                                                             {"RandStrategy", siro},
                                                             {"TailStrategyPriority", hol},
                                                             {"HeadStrategyPriority", lcfsprio},
                                                             {"SJFStrategy", sjf},
                                                             {"LJFStrategy", ljf},
                                                             {"SEPTStrategy", sept},
                                                             {"LEPTStrategy", lept},
                                                             {"FCFSPRStrategy", fcfspr},
                                                             {"FCFSPIStrategy", fcfspi},
                                                             {"LCFSPRStrategy", lcfspr},
                                                             {"LCFSPIStrategy", lcfspi},
                                                             {"FCFSPRStrategyPriority", fcfsprprio},
                                                             {"FCFSPIStrategyPriority", fcfspiprio},
                                                             {"LCFSPRStrategyPriority", lcfsprprio},
                                                             {"LCFSPIStrategyPriority", lcfspiprio},
                                                             {"SRPTStrategy", srpt},
                                                             {"SRPTStrategyPriority", srptprio}});
    // The server is told the same order again, so that it can pick its victim.
    for (const Xml& entry : preemption_ ? preemption_->parts() : std::vector<Xml>()) {
      if (entry.type() != parameter.part(0).type())
        entry.refuse_feature("a server whose order differs from its queue's");
    }
    if (order == fcfspr || order == fcfspi)
      context_.warn(parameter,
                    "JMT's FCFS-PR ignores priorities unless it is the priority form, so no job is "
                    "ever preempted");
    if (!shares_ && node_.scheduling != polling) {
      node_.scheduling = order;
      return;
    }
    if (order != fcfs)
      parameter.refuse_feature(excerpt(parameter.part(0).type()) + " before this kind of server");
    if (shares_ && node_.scheduling == fcfs) node_.scheduling = ps;
    if (running_ == unlimited) return;
    if (node_.scheduling != ps)
      parameter.refuse_feature("a limit on running jobs under anything but PS");
    node_.scheduling = lps;
    node_.limit = running_;
  }

  void read_polling(const Xml& parameter) {
    const auto kind =
        choose<Polling>(parameter.type(), {{"ExhaustivePollingGetStrategy", Polling::exhaustive},
                                           {"GatedPollingGetStrategy", Polling::gated},
                                           {"LimitedPollingGetStrategy", Polling::limited}});
    if (!kind) parameter.refuse_type();
    node_.scheduling = Scheduling::polling;
    node_.polling = *kind;
    if (kind == Polling::limited) node_.limit = parameter.part(0).count();
  }

  void read_impatience(Visit& visit, const Xml& entry) {
    if (entry.is_null()) return;
    if (entry.type() == "Reneging") {
      visit.patience = read_jsimg_distribution(entry, context_.laws);
      return;
    }
    if (entry.type() != "Balking") entry.refuse_type();
    if (entry.parts().size() > 1 && entry.part(1).flag())
      entry.refuse_feature("balking by priority");

    // Each range lasts until the next.
    for (const Xml& range : entry.part(0).part(0).parts()) {
      visit.balking.push_back(
          {.least = range.part(0).count(), .probability = range.parts().back().number()});
    }
    std::ranges::sort(visit.balking, std::greater(), &Balking::least);
  }

  void link_all() {
    for (Visit& visit : node_.visits) {
      visit.links.clear();
      for (const std::size_t target : context_.connections[index_])
        visit.links.push_back({target, class_of(visit)});
    }
  }

  [[nodiscard]] std::size_t class_of(const Visit& visit) const {
    return static_cast<std::size_t>(&visit - node_.visits.data());
  }

  void read_of_router(const Xml& parameter) {
    if (parameter.type() != "RoutingStrategy") refuse_parameter(parameter);
    for_each_class(
        parameter,
        [this](Visit& visit, const Xml& entry) {
          read_jsimg_routing(entry, index_, class_of(visit), context_);
        },
        true);
  }

  void read_of_class_switch(const Xml& parameter) {
    if (parameter.name() != "matrix") refuse_parameter(parameter);
    for_each_class(parameter, [this](Visit& visit, const Xml& row) {
      visit.switches.resize(node_.visits.size());
      for (const auto& [to, cell] : row.by_class(context_.classes))
        visit.switches[to] = cell.number();
    });
  }

  // Every column is written, and the folder is the user's to choose.
  void read_of_logger(const Xml& parameter) {
    if (parameter.name() == "logfileName") node_.file = parameter.value();
    if (parameter.name() == "logfilePath" || parameter.type() == "Boolean")
      context_.warn(parameter, "a logger's folder and choice of columns have no effect here");
  }

  void read_of_fork(const Xml& parameter) {
    const std::string_view name = parameter.name();
    if (name == "jobsPerLink") {
      node_.tasks_per_link = parameter.count();
    } else if (name == "block") {
      if (parameter.limit() != unlimited) parameter.refuse_feature("a fork of finite capacity");
    } else if (name == "isSimplifiedFork") {
      simple_fork_ = parameter.flag();
    } else if (name != "ForkStrategy") {
      refuse_parameter(parameter);
    } else if (!simple_fork_) {
      node_.tasks_per_link = 1;
      for_each_class(parameter, [this](Visit& visit, const Xml& entry) {
        read_jsimg_fork(entry, class_of(visit), visit, context_);
      });
    }
  }

  void read_of_join(const Xml& parameter) {
    if (parameter.type() != "JoinStrategy") refuse_parameter(parameter);
    // The strategy is that of the class which was forked, and which leaves here.
    for_each_class(
        parameter,
        [](Visit& visit, const Xml& entry) {
          if (entry.type() != "NormalJoin" && entry.type() != "PartialJoin") entry.refuse_type();
          if (entry.type() == "PartialJoin") visit.quorum = entry.part(0).limit();
        },
        true);
  }

  std::size_t index_;
  Node& node_;
  JsimgContext& context_;
  bool shares_ = false;
  std::size_t running_ = unlimited;
  bool simple_fork_ = true;
  std::optional<Xml> preemption_;
};

}  // namespace

void read_jsimg_node(const Xml& element, std::size_t index, JsimgContext& context) {
  JsimgNodeReader(index, context).read(element);
}

}  // namespace simcheck::queueing::detail::formats
