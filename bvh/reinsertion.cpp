#include <algorithm>
#include <array>

#include "bvh/leaf_box.h"
#include "bvh/linked_tree.h"
#include "core/parallel.h"

namespace sundog {
namespace {

constexpr int reinsertion_rounds = 8;
/// Each round tries the largest nodes: one in so many, and all of a small tree's.
constexpr int candidate_divisor = 32;
constexpr size_t least_candidates = 4096;
/// Bounds a search among boxes that all overlap.
constexpr int max_search_steps = 512;

struct Move {
  uint32_t node = no_index, beside = no_index;
  float gain = 0;  ///< In area.
};

class Reinserter {
 public:
  explicit Reinserter(LinkedTree& tree) : tree_(tree.view()), root_(tree.root) {}

  void run_round() {
    const std::vector<uint32_t> candidates = largest_nodes();
    std::vector<Move> moves(candidates.size());
    parallel_for(moves.size(), [&](size_t i) { moves[i] = best_move(candidates[i]); }, 256);
    std::erase_if(moves, [](const Move& move) { return move.beside == no_index; });
    std::ranges::sort(moves, {}, [](const Move& move) { return std::pair(-move.gain, move.node); });

    // The gains were found for the tree as it was, so no two moves may touch the same nodes.
    std::vector<bool> is_touched(tree_.nodes.size);
    for (const Move& move : moves) {
      if (is_touched[move.node] || is_touched[move.beside]) continue;
      const uint32_t touched[] = {move.node, parent(move.node), sibling(move.node), move.beside, parent(move.beside)};
      if (std::ranges::any_of(touched, [&](uint32_t node) { return is_touched[node]; }) ||
          is_under(move.beside, parent(move.node), sibling(move.node)) || parent(move.node) == root_)
        continue;
      for (const uint32_t node : touched) is_touched[node] = true;
      apply(move);
    }
  }

 private:
  uint32_t parent(uint32_t node) const { return tree_.parents[node]; }
  const Box& box(uint32_t node) const { return tree_.nodes[node].box; }
  uint32_t sibling(uint32_t node) const {
    const LinkedNode& above = tree_.nodes[parent(node)];
    return above.left == node ? above.right : above.left;
  }

  /// Whether `node` is `top` or below it, other than through `except`.
  bool is_under(uint32_t node, uint32_t top, uint32_t except) const {
    while (node != no_index && node != top && node != except) node = parent(node);
    return node == top;
  }

  /// A child is no larger than its parent, so these lie at the top of the tree.
  std::vector<uint32_t> largest_nodes() const {
    const size_t wanted = max<size_t>(tree_.nodes.size / candidate_divisor, least_candidates);
    std::vector<std::pair<float, uint32_t>> frontier{{0.0f, root_}};
    std::vector<uint32_t> found;
    while (!frontier.empty() && found.size() < wanted) {
      std::ranges::pop_heap(frontier);
      const uint32_t node = frontier.back().second;
      frontier.pop_back();
      if (node != root_ && parent(node) != root_) found.push_back(node);
      if (tree_.is_leaf(node)) continue;
      for (const uint32_t child : {tree_.nodes[node].left, tree_.nodes[node].right}) {
        frontier.emplace_back(box(child).half_area(), child);
        std::ranges::push_heap(frontier);
      }
    }
    return found;
  }

  /// Climbs from the node, adding up what its removal saves, and searches the other subtree at each level.
  Move best_move(uint32_t node) const {
    Move best{.node = node};
    int steps = 0;
    float saved = box(parent(node)).half_area();
    Box remaining;
    for (uint32_t from = node; from != root_; from = parent(from)) {
      search(sibling(from), saved, best, steps);
      remaining.grow(box(sibling(from)));
      if (from != node) saved += box(parent(from)).half_area() - remaining.half_area();
    }
    return best;
  }

  void search(uint32_t place, float saved, Move& best, int& steps) const {
    const Box& moved = box(best.node);
    if (saved - moved.half_area() <= best.gain || ++steps > max_search_steps) return;
    const float gain = saved - joined(box(place), moved).half_area();
    if (gain > best.gain) best = {best.node, place, gain};
    if (tree_.is_leaf(place)) return;
    search(tree_.nodes[place].left, gain + box(place).half_area(), best, steps);
    search(tree_.nodes[place].right, gain + box(place).half_area(), best, steps);
  }

  void replace(uint32_t node, uint32_t successor) {
    LinkedNode& above = tree_.nodes[parent(node)];
    (above.left == node ? above.left : above.right) = successor;
    tree_.parents[successor] = parent(node);
  }

  void refit_above(uint32_t node) {
    for (node = parent(node); node != no_index; node = parent(node)) {
      LinkedNode& own = tree_.nodes[node];
      const Box fitted = joined(box(own.left), box(own.right));
      if (fitted.low == own.box.low && fitted.high == own.box.high) return;
      own.box = fitted;
    }
  }

  /// The node's parent leaves with it, and joins it to its new sibling.
  void apply(const Move& move) {
    const uint32_t joint = parent(move.node), left_behind = sibling(move.node);
    replace(joint, left_behind);
    refit_above(left_behind);
    replace(move.beside, joint);
    tree_.link(joint, joined(box(move.node), box(move.beside)), move.beside, move.node);
    refit_above(joint);
  }

  LinkedView tree_;
  uint32_t root_;
};

}  // namespace

void reinsert_subtrees(LinkedTree& tree) {
  Reinserter reinserter(tree);
  for (int round = 0; round < reinsertion_rounds; ++round) reinserter.run_round();
}

}  // namespace sundog
