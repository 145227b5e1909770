#include "api/driver/graph/executable.h"

#include <algorithm>
#include <queue>
#include <unordered_map>

#include "api/driver/graph/graph_memory.h"
#include "api/driver/graph/update.h"
#include "device/observe/observer.h"

namespace heddle::driver {
namespace {

using Step = Plan::Step;

/// Of the steps that are ready, the oldest goes first. Steps on a cycle are left out.
std::vector<size_t> orderOf(const std::vector<Step>& steps) {
  std::vector<std::vector<size_t>> dependents(steps.size());
  std::vector<size_t> missing(steps.size()), order;
  std::priority_queue<size_t, std::vector<size_t>, std::greater<>> ready;
  for (size_t i = 0; i < steps.size(); ++i) {
    for (const size_t earlier : steps[i].after) dependents[earlier].push_back(i);
    missing[i] = steps[i].after.size();
    if (missing[i] == 0) ready.push(i);
  }
  while (!ready.empty()) {
    order.push_back(ready.top());
    ready.pop();
    for (const size_t later : dependents[order.back()]) {
      if (--missing[later] == 0) ready.push(later);
    }
  }
  return order;
}

Result<std::shared_ptr<Plan>> planOf(const Graph& graph);

Result<Step> stepOf(CUgraphNode node, const Work& work) {
  Step step{node, work.operation};
  for (const auto& body : work.bodies) {
    HEDDLE_LET(plan, planOf(*body));
    step.bodies.push_back(plan);
  }
  return step;
}

Result<std::shared_ptr<Plan>> planOf(const Graph& graph) {
  const auto plan = std::make_shared<Plan>();
  std::unordered_map<const Node*, size_t> indices;
  for (const auto& node : graph.nodes()) indices.emplace(node.get(), indices.size());
  for (const auto& node : graph.nodes()) {
    HEDDLE_LET(step, stepOf(node->handle(), node->work));
    for (const Dependency& dependency : node->dependencies) step.after.push_back(indices[dependency.node]);
    plan->steps.push_back(std::move(step));
  }
  plan->order = orderOf(plan->steps);
  if (plan->order.size() != plan->steps.size()) return invalidValue("the graph has a cycle");
  for (const auto& [handle, condition] : graph.conditions()) plan->conditions.push_back(condition);
  plan->userObjects = graph.userObjects;
  return plan;
}

bool callsHost(const Graph& graph) {
  return std::ranges::any_of(graph.nodes(), [](const auto& node) {
    return std::holds_alternative<HostCall>(node->work.operation) ||
           std::ranges::any_of(node->work.bodies, [](const auto& body) { return callsHost(*body); });
  });
}

/// A conditional node whose body holds what only a stream can do, or null.
const Node* misusedConditional(const Graph& graph) {
  for (const auto& node : graph.nodes()) {
    for (const auto& body : node->work.bodies) {
      if (const Node* inner = misusedConditional(*body)) return inner;
      if (typeOf(node->work.operation) == CU_GRAPH_NODE_TYPE_CONDITIONAL &&
          (callsHost(*body) ||
           body->contains({CU_GRAPH_NODE_TYPE_WAIT_EVENT, CU_GRAPH_NODE_TYPE_EVENT_RECORD, CU_GRAPH_NODE_TYPE_MEM_ALLOC,
                           CU_GRAPH_NODE_TYPE_MEM_FREE, CU_GRAPH_NODE_TYPE_BATCH_MEM_OP}))) {
        return node.get();
      }
    }
  }
  return nullptr;
}

void enqueueConditional(const Step& step, device::Queue& queue);

/// Tells the observer which steps of a plan could run side by side.
class ObservedBranches {
 public:
  ObservedBranches(const Plan& plan, device::Stream* stream) : plan_(plan), observer_(device::observer()) {
    const auto isFork = [&](size_t one, size_t next) { return std::ranges::count(plan.steps[next].after, one) == 0; };
    if (observer_ == nullptr || std::ranges::adjacent_find(plan.order, isFork) == plan.order.end()) return;
    if ((stream_ = stream) != nullptr) observer_->onGraphStart(*stream_);
  }
  ObservedBranches(const ObservedBranches&) = delete;
  ~ObservedBranches() {
    if (stream_ != nullptr) observer_->onGraphEnd(*stream_);
  }

  void enter(size_t step) const {
    if (stream_ != nullptr) observer_->onGraphNode(*stream_, step, plan_.steps[step].after);
  }

 private:
  const Plan& plan_;
  device::Observer* observer_;
  device::Stream* stream_ = nullptr;
};

/// `Target` is a stream, or the queue of a conditional node.
template <class Target>
Status enqueuePlan(const Plan& plan, Target& target) {
  for (const auto& condition : plan.conditions) {
    if (condition->initial) target.call([condition] { condition->value() = *condition->initial; });
  }
  const ObservedBranches branches(plan, target.stream());
  for (const size_t index : plan.order) {
    const Step& step = plan.steps[index];
    branches.enter(index);
    if (std::holds_alternative<Conditional>(step.operation)) {
      enqueueConditional(step, target);
    } else if (std::holds_alternative<ChildGraph>(step.operation)) {
      HEDDLE_TRY(enqueuePlan(*step.bodies.front(), target));
    } else if (step.isEnabled) {
      HEDDLE_TRY(enqueue(step.operation, target));
    }
  }
  return {};
}

/// The launch keeps its plan, and so the step, alive.
void enqueueConditional(const Step& step, device::Queue& queue) {
  queue.expand([&step](device::Queue& next) -> Status {
    const auto& [form, condition] = std::get<Conditional>(step.operation);
    const unsigned value = condition->value();
    const size_t chosen = form == CU_GRAPH_COND_TYPE_SWITCH ? value : value != 0 ? 0 : 1;
    if (chosen >= step.bodies.size()) return {};
    HEDDLE_TRY(enqueuePlan(*step.bodies[chosen], next));
    if (form == CU_GRAPH_COND_TYPE_WHILE) enqueueConditional(step, next);
    return {};
  });
}

bool hasLiveAllocation(const Plan& plan) {
  return std::ranges::any_of(plan.steps, [](const Step& step) {
    const auto* allocation = std::get_if<GraphAllocation>(&step.operation);
    return (allocation != nullptr && allocation->memory->isLive()) ||
           std::ranges::any_of(step.bodies, [](const auto& body) { return hasLiveAllocation(*body); });
  });
}

/// The step of a node, in a plan that nothing else holds. Null if there is none.
Step* ownStep(std::shared_ptr<Plan>& plan, CUgraphNode node) {
  if (plan.use_count() > 1) plan = std::make_shared<Plan>(*plan);
  for (Step& step : plan->steps) {
    if (step.node == node) return &step;
    for (auto& body : step.bodies) {
      if (Step* inner = ownStep(body, node)) return inner;
    }
  }
  return nullptr;
}

Status checkSwitchable(const Step& step) {
  if (typeOf(step.operation) <= CU_GRAPH_NODE_TYPE_MEMSET) return {};
  return invalidValue("only kernel, copy and memset nodes can be disabled");
}

}  // namespace

Executable::Executable(Context& context, std::shared_ptr<Plan> plan, uint64_t flags)
    : Handled(&context), flags_(flags), device_(context.sharedDevice()), plan_(std::move(plan)) {}

Result<Executable*> Executable::instantiate(Context& context, Graph& graph, CUDA_GRAPH_INSTANTIATE_PARAMS& request) {
  const auto refuse = [&](CUgraphInstantiateResult result, Error error) {
    request.result_out = result;
    return error;
  };
  request.hErrNode_out = nullptr;
  request.result_out = CUDA_GRAPH_INSTANTIATE_ERROR;
  HEDDLE_TRY(checkFlags(request.flags, 2 * CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY - 1));
  if ((request.flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH) != 0)
    return notSupported("a graph that kernels launch");
  if (tryFind(graph.soleExecutable) != nullptr) {
    return failure(CUDA_ERROR_NOT_SUPPORTED, "CUDA allows a graph with memory or conditional nodes one executable");
  }
  if (!std::ranges::all_of(graph.conditions(), [](const auto& entry) { return entry.second->hasNode; })) {
    return refuse(CUDA_GRAPH_INSTANTIATE_CONDITIONAL_HANDLE_UNUSED, invalidValue("a conditional handle has no node"));
  }
  if (const Node* node = misusedConditional(graph)) {
    request.hErrNode_out = node->handle();
    return refuse(CUDA_GRAPH_INSTANTIATE_NODE_OPERATION_NOT_SUPPORTED,
                  invalidValue("the body of a conditional node has a host, event or memory node"));
  }
  const auto plan = planOf(graph);
  if (!plan) return refuse(CUDA_GRAPH_INSTANTIATE_INVALID_STRUCTURE, plan.error());
  Executable& executable = create(context, *plan, request.flags & ~CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD);
  if (graph.contains({CU_GRAPH_NODE_TYPE_MEM_ALLOC, CU_GRAPH_NODE_TYPE_MEM_FREE, CU_GRAPH_NODE_TYPE_CONDITIONAL})) {
    graph.soleExecutable = executable.handle();
  }
  request.result_out = CUDA_GRAPH_INSTANTIATE_SUCCESS;
  return &executable;
}

Status Executable::launch(Stream& stream) {
  HEDDLE_TRY(stream.checkDirect());
  const std::scoped_lock lock(mutex_);
  if ((flags_ & CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH) == 0 && hasLiveAllocation(*plan_)) {
    return invalidValue("the memory that the graph allocated at its last launch has not been freed");
  }
  device::Stream& queue = stream.queue();
  queue.wait(lastLaunch_);  // A graph never runs beside itself.
  Status status = enqueuePlan(*plan_, queue);
  queue.call([plan = plan_] {});
  queue.record(lastLaunch_);
  return status;
}

Status Executable::update(const Graph& graph, CUgraphExecUpdateResultInfo& info) {
  info = {CU_GRAPH_EXEC_UPDATE_ERROR};
  HEDDLE_LET(next, planOf(graph));
  const std::scoped_lock lock(mutex_);
  HEDDLE_TRY(Update(flags_, info).adopt(*next, *plan_));
  info = {CU_GRAPH_EXEC_UPDATE_SUCCESS};
  plan_ = next;
  return {};
}

Status Executable::change(CUgraphNode node, const std::function<Status(Step&)>& how) {
  const std::scoped_lock lock(mutex_);
  Step* step = ownStep(plan_, node);
  if (step == nullptr) return invalidValue("the node was not in the graph when that was instantiated");
  return how(*step);
}

Status Executable::replace(CUgraphNode node, const Work& work) {
  HEDDLE_LET(next, stepOf(node, work));
  return change(node, [&](Step& step) -> Status {
    next.after = step.after;
    if (typeOf(next.operation) != typeOf(step.operation)) return invalidValue("the node is of another type");
    keepAttributes(next.operation, step.operation);
    CUgraphExecUpdateResultInfo info{};
    if (const Status adopted = Update(flags_, info).adopt(next, step); !adopted)
      return invalidValue(adopted.error().message);
    step = std::move(next);
    return {};
  });
}

Status Executable::setEnabled(CUgraphNode node, bool isEnabled) {
  return change(node, [&](Step& step) -> Status {
    HEDDLE_TRY(checkSwitchable(step));
    step.isEnabled = isEnabled;
    return {};
  });
}

Result<bool> Executable::isEnabled(CUgraphNode node) {
  bool isEnabled = false;
  HEDDLE_TRY(change(node, [&](Step& step) {
    isEnabled = step.isEnabled;
    return checkSwitchable(step);
  }));
  return isEnabled;
}

}  // namespace heddle::driver
