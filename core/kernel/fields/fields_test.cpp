#include <gmock/gmock.h>

#include <deque>
#include <map>
#include <queue>
#include <set>
#include <unordered_map>

#include <simcheck/core/kernel/explorable/token_stream.hpp>
#include <simcheck/core/kernel/fields/from_value.hpp>
#include <simcheck/core/kernel/fields/identity.hpp>
#include <simcheck/core/kernel/fields/node_set.hpp>
#include <simcheck/core/kernel/fields/pack.hpp>
#include <simcheck/core/kernel/fields/shape.hpp>
#include <simcheck/core/kernel/fields/to_value.hpp>
#include <simcheck/core/kernel/text/scanner.hpp>

namespace simcheck::detail::fields {
namespace {

enum class Role : std::uint8_t { follower, pre_candidate };

struct Ping {};
struct Vote {
  bool granted = false;
  SIMCHECK_FIELDS(granted)
};

struct Link {
  int number = 0;
  std::unique_ptr<Link> next;
  SIMCHECK_FIELDS(number, next)
};

struct Everything {
  std::int8_t small = 0;
  std::uint64_t large = 0;
  double real = 0;
  Role role = Role::follower;
  std::string text;
  std::optional<std::optional<NodeId>> vote;
  std::vector<std::variant<Ping, Vote, int>> mail;
  std::chrono::milliseconds timeout{};
  Instant deadline;
  Link chain;
  std::map<int, std::string> ordered;
  std::unordered_map<int, bool> hashed;
  std::queue<int> waiting;
  std::array<bool, 2> pair{};
  std::vector<bool> bits;
  SIMCHECK_FIELDS(small, large, real, role, text, vote, mail, timeout, deadline, chain, ordered,
                  hashed, waiting, pair, bits)
};

constexpr std::string_view everything_text =
    R"({small=-128 large=18446744073709551615 real=0.1 role=pre-candidate text="a \"b\"\n" vote=[nil] )"
    R"(mail=[Ping{} Vote{granted=true} 2{value=7}] timeout=150 deadline=9 )"
    R"(chain={number=1 next={number=2 next=nil}} ordered=[[1 "nil"]] hashed=[[2 true] [10 false]] )"
    R"(waiting=[3 4] pair=[false true] bits=[true]})";

template <class T>
T loaded_from(std::string_view text) {
  T object;
  from_value(text::parse_value(text), object);
  return object;
}

TEST(Fields, EveryKindOfFieldLoadsAndPrints) {
  const auto loaded = loaded_from<Everything>(everything_text);
  EXPECT_EQ(loaded.small, -128);
  EXPECT_EQ(loaded.role, Role::pre_candidate);
  EXPECT_EQ(loaded.text, "a \"b\"\n");
  EXPECT_EQ(loaded.chain.next->number, 2);
  EXPECT_EQ(std::get<int>(loaded.mail[2]), 7);
  EXPECT_EQ(loaded.waiting.back(), 4);
  EXPECT_EQ(show(loaded), everything_text);
  EXPECT_EQ(shape_of(loaded).parts.size(), 15U);
}

TEST(Fields, UnpackingOverwritesAUsedObject) {
  const auto full = loaded_from<Everything>(everything_text);
  const Everything blank;
  Everything used;
  for (const Everything* original : {&full, &blank, &full, &full}) {
    Packer packer;
    pack(packer, *original);
    Unpacker unpacker(packer.bytes().data());
    unpack(unpacker, used);
    EXPECT_EQ(show(used), show(*original));
    EXPECT_EQ(unpacker.position(), packer.bytes().data() + packer.size());

    explorable::TokenStream ours;
    explorable::TokenStream theirs;
    identify(ours, used);
    identify(theirs, *original);
    EXPECT_EQ(ours.tokens().size(), theirs.tokens().size());
  }
}

TEST(Fields, PortableWordsAreSpelledOut) {
  const std::vector<Word> words = {Word(), "vote", -7, NodeId{2}, Word("client", 3)};
  for (const bool portable : {false, true}) {
    Packer packer(portable);
    pack(packer, words);
    std::vector<Word> copy;
    Unpacker unpacker(packer.bytes().data());
    unpack(unpacker, copy);
    EXPECT_EQ(show(copy), R"(["" vote -7 n3 client3])");
  }
}

TEST(Fields, NodeSetHoldsSixtyFourNodes) {
  auto nodes = loaded_from<NodeSet>("[n64 n1]");
  EXPECT_EQ(show(nodes), "[n1 n64]");
  EXPECT_FALSE(nodes.contains({64}));
  EXPECT_THROW(nodes.insert({64}), std::out_of_range);
  EXPECT_THROW(loaded_from<NodeSet>("[n65]"), InputError);
}

TEST(Fields, EveryFieldCountsTowardsIdentity) {
  const Value all = text::parse_value(everything_text);
  std::set<std::uint64_t> fingerprints = {fingerprint(Everything{})};
  for (const Value& member : all.items) {
    Value one = Value::object();
    one.items.push_back(member);
    fingerprints.insert(fingerprint(loaded_from<Everything>(text::to_text(one))));
  }
  EXPECT_EQ(fingerprints.size(), all.items.size() + 1);
}

struct WithMarks {
  std::vector<int> messages;
  int sent_ = 0;
  Instant due;
  SIMCHECK_FIELDS(multiset(messages), simcheck::bookkeeping(sent_), due)
};

TEST(Fields, AMultisetIgnoresOrderButNotRepeats) {
  EXPECT_EQ(fingerprint(WithMarks{{1, 2}}), fingerprint(WithMarks{{2, 1}}));
  EXPECT_NE(fingerprint(WithMarks{{1, 1}}), fingerprint(WithMarks{{1}}));
  EXPECT_NE(fingerprint(WithMarks{{1, 1}}), fingerprint(WithMarks{{2, 2}}));
}

TEST(Fields, BookkeepingIsSavedButIsNoPartOfIdentity) {
  EXPECT_EQ(fingerprint(WithMarks{{}, 1}), fingerprint(WithMarks{{}, 2}));
  EXPECT_EQ(show(WithMarks{{}, 1}), "{messages=[] sent=1 due=0}");
}

TEST(Fields, InstantsCountFromTheFramesOrigin) {
  const WithMarks early{{}, 0, {15}};
  const WithMarks late{{}, 0, {115}};
  EXPECT_NE(fingerprint(early), fingerprint(late));
  EXPECT_EQ(fingerprint(early, {.origin = {10}}), fingerprint(late, {.origin = {110}}));
  EXPECT_EQ(fingerprint(early, {.ignored = true}), fingerprint(late, {.ignored = true}));
}

TEST(Fields, ABadValueIsRefusedWithItsLineAndWhatWasExpected) {
  const auto refusal = [](std::string_view text) -> std::string {
    try {
      loaded_from<Everything>(text);
    } catch (const InputError& error) {
      return error.what();
    }
    return "accepted";
  };
  EXPECT_EQ(refusal("{\nsmall=128}"),
            "line 2: expected a whole number from -128 to 127 for small, found \"128\"");
  EXPECT_EQ(refusal("{role=king}"),
            "line 1: expected one of follower, pre-candidate for role, found \"king\"");
  EXPECT_EQ(refusal("{small=1 SMALL=2}"), "line 1: the field small is given twice");
  EXPECT_THAT(refusal("{smal=1}"), testing::StartsWith("line 1: unknown field \"smal\""));
  EXPECT_THAT(refusal("{pair=[true]}"), testing::HasSubstr("a list of 2"));
  EXPECT_THAT(refusal(std::string(300, '[')), testing::HasSubstr("nest more than 256"));
}

}  // namespace
}  // namespace simcheck::detail::fields
