#include "api/libs/nccl/clique.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <set>

#include "api/libs/common/entry.h"

namespace heddle::libs::nccl {
namespace {

constexpr uint64_t kIdMagic = 0x6c63'636e'6c64'6468;
constexpr int kNoProcess = -1;
constexpr int kMostRanks = 1024;
/// Ranks find each other with two tags of MPI_COMM_WORLD, far above those that programs use.
constexpr int kFirstTag = 0x7e0000, kTagPairs = 0x8000;

/// The same in the mailbox, where messages have tags from 0 up.
constexpr int64_t kMailedGreeting = -1, kMailedList = -2, kMailedSignOfLife = -3;

struct Greeting {
  int64_t rank;
  mailbox::Token process;
};

/// This process's rank in MPI_COMM_WORLD, or none while MPI is not running.
int worldRank() {
  if (mpiSymbol("ompi_mpi_comm_world") == nullptr) return kNoProcess;
  int started = 0, ended = 0, rank = kNoProcess;
  HEDDLE_PMPI(MPI_Initialized)(&started);
  HEDDLE_PMPI(MPI_Finalized)(&ended);
  if (started != 0 && ended == 0) HEDDLE_PMPI(MPI_Comm_rank)(MPI_COMM_WORLD, &rank);
  return rank;
}

bool hasArrived(int source, int tag, MPI_Status& status) {
  int flag = 0;
  HEDDLE_PMPI(MPI_Iprobe)(source, tag, MPI_COMM_WORLD, &flag, &status);
  return flag != 0;
}

Error differentSize() { return invalidUsage("another rank gave a different number of ranks for this id"); }

Error sizesDiffer(const Message& message) {
  return invalidUsage("rank " + std::to_string(message.to) + " expects " + std::to_string(message.data.size()) +
                      " bytes, but rank " + std::to_string(message.from) +
                      " sends another number; all ranks must make the same calls with the same counts");
}

Status accept(Message& message, std::span<const std::byte> data) {
  message.isDone = true;
  if (data.size() != message.data.size()) return sizesDiffer(message);
  std::ranges::copy(data, message.data.begin());
  return {};
}

}  // namespace

ncclUniqueId newId() {
  static std::atomic<int> serial = 0;
  const Clique::Identity identity = {kIdMagic, mailbox::ownToken(), worldRank(), serial++};
  if (identity.process == kNoProcess) mailbox::open();
  ncclUniqueId id{};
  std::memcpy(&id, &identity, sizeof identity);
  return id;
}

Clique::Clique(Identity identity, int size)
    : identity_(identity), ownProcess_(std::max(worldRank(), 0)), processes_(size, kNoProcess) {}

bool Clique::isMaker() const { return identity_.token == mailbox::ownToken(); }

int Clique::greetingTag() const { return kFirstTag + 2 * (identity_.serial % kTagPairs); }

Result<std::shared_ptr<Clique>> Clique::join(const ncclUniqueId& id, int size, int rank) {
  Identity identity{};
  std::memcpy(&identity, &id, sizeof identity);
  if (identity.magic != kIdMagic) return invalidValue("the id was not made by ncclGetUniqueId; broadcast it first");
  if (size > kMostRanks) return notSupported("a communicator of more than 1024 ranks");
  if (rank < 0 || rank >= size) return invalidValue("the rank must be at least 0, and less than the number of ranks");
  if (identity.token != mailbox::ownToken() && identity.process != kNoProcess && worldRank() == kNoProcess) {
    return invalidUsage("the id's maker uses MPI, so on the CPU device all ranks must; call MPI_Init first");
  }

  static auto& known = *new std::map<std::pair<uint64_t, int>, std::weak_ptr<Clique>>;
  std::erase_if(known, [](const auto& entry) { return entry.second.expired(); });
  std::weak_ptr<Clique>& entry = known[{identity.token, identity.serial}];
  std::shared_ptr<Clique> clique = entry.lock();
  if (clique == nullptr) entry = clique = std::shared_ptr<Clique>(new Clique(identity, size));
  if (clique->size() != size) return differentSize();
  if (clique->processes_[rank] != kNoProcess) return invalidUsage("this rank has joined with this id already");
  clique->processes_[rank] = clique->ownProcess_;
  if (identity.process == kNoProcess) {
    clique->tokens_.resize(size);
    clique->tokens_[rank] = mailbox::ownToken();
    if (clique->isMaker()) return clique;
    mailbox::open();
    const Greeting own = {rank, mailbox::ownToken()};
    HEDDLE_TRY(mailbox::send(identity.token, clique->subjectOf(kMailedGreeting), std::as_bytes(std::span(&own, 1))));
  } else if (!clique->isMaker()) {
    HEDDLE_PMPI(MPI_Send)(&rank, 1, MPI_INT, identity.process, clique->greetingTag(), MPI_COMM_WORLD);
  }
  return clique;
}

void Clique::gatherGreetings() {
  MPI_Status status;
  while (hasArrived(MPI_ANY_SOURCE, greetingTag(), status)) {
    int rank = 0;
    HEDDLE_PMPI(MPI_Recv)(&rank, 1, MPI_INT, status.MPI_SOURCE, greetingTag(), MPI_COMM_WORLD, &status);
    if (rank >= 0 && rank < size()) processes_[rank] = status.MPI_SOURCE;
  }
}

/// The id's maker hears from every rank, and then tells all processes where the ranks are.
Result<bool> Clique::pollMembers() {
  if (isComplete_) return true;
  if (identity_.process == kNoProcess) return pollMailedMembers();
  const int listTag = greetingTag() + 1;
  if (isMaker()) {
    gatherGreetings();
    if (std::ranges::count(processes_, kNoProcess) != 0) return false;
    for (const int other : std::set(processes_.begin(), processes_.end())) {
      if (other != ownProcess_)
        HEDDLE_PMPI(MPI_Send)(processes_.data(), size(), MPI_INT, other, listTag, MPI_COMM_WORLD);
    }
  } else {
    MPI_Status status;
    if (!hasArrived(identity_.process, listTag, status)) return false;
    HEDDLE_PMPI(MPI_Recv)(processes_.data(), size(), MPI_INT, identity_.process, listTag, MPI_COMM_WORLD, &status);
  }
  if (std::ranges::count(processes_, ownProcess_) != size()) connect();
  return isComplete_ = true;
}

mailbox::Subject Clique::subjectOf(int64_t tag, uint64_t number) const {
  return {identity_.token, identity_.serial, tag, number};
}

Result<bool> Clique::pollMailedMembers() {
  while (isMaker() && std::ranges::count(tokens_, 0U) != 0) {
    HEDDLE_LET(data, mailbox::take(0, subjectOf(kMailedGreeting)));
    if (!data) return false;
    Greeting greeting{};
    std::memcpy(&greeting, data->data(), sizeof greeting);
    if (greeting.rank < size()) tokens_[greeting.rank] = greeting.process;
  }
  if (!isMaker()) {
    HEDDLE_LET(list, mailbox::take(identity_.token, subjectOf(kMailedList)));
    if (!list) return false;
    if (list->size() != std::span(tokens_).size_bytes()) return differentSize();
    std::memcpy(tokens_.data(), list->data(), list->size());
  }
  std::set others(tokens_.begin(), tokens_.end());
  others.erase(mailbox::ownToken());
  for (const mailbox::Token other : others) {
    // A process learns of another's end by a connection from it. One that has ended already fails what needs it.
    if (!isMaker()) (void)mailbox::send(other, subjectOf(kMailedSignOfLife), {});
    if (isMaker()) HEDDLE_TRY(mailbox::send(other, subjectOf(kMailedList), std::as_bytes(std::span(tokens_))));
  }
  if (others.empty()) tokens_.clear();
  return isComplete_ = true;
}

/// MPI frees the communicator when it ends. Freeing it sooner would take all processes at once.
void Clique::connect() {
  const std::set distinct(processes_.begin(), processes_.end());
  const std::vector members(distinct.begin(), distinct.end());
  MPI_Group world = nullptr, group = nullptr;
  HEDDLE_PMPI(MPI_Comm_group)(MPI_COMM_WORLD, &world);
  HEDDLE_PMPI(MPI_Group_incl)(world, static_cast<int>(members.size()), members.data(), &group);
  HEDDLE_PMPI(MPI_Comm_create_group)(MPI_COMM_WORLD, group, greetingTag() - kFirstTag, &network_);
  HEDDLE_PMPI(MPI_Comm_set_errhandler)(network_, MPI_ERRORS_RETURN);
  HEDDLE_PMPI(MPI_Group_free)(&group);
  HEDDLE_PMPI(MPI_Group_free)(&world);
  for (int& process : processes_) process = static_cast<int>(std::ranges::find(members, process) - members.begin());
}

bool Clique::isLocal(const Message& message) const { return processes_[message.from] == processes_[message.to]; }

int Clique::tagOf(const Message& message) const {
  return 2 * (message.from * size() + message.to) + static_cast<int>(message.channel);
}

void Clique::number(Message& message) { message.number = numbered_[{tagOf(message), message.isReceived}]++; }

Status Clique::post(Message& message) {
  const std::span data = message.data;
  const int bytes = static_cast<int>(data.size()), tag = tagOf(message);
  if (usesMailbox() || isLocal(message)) {
    if (message.isReceived) return {};
    message.isDone = true;
    if (usesMailbox()) return mailbox::send(tokens_[message.to], subjectOf(tag, message.number), data);
    queues_[tag].emplace_back(data.begin(), data.end());
  } else if (message.isReceived) {
    HEDDLE_PMPI(MPI_Irecv)(data.data(), bytes, MPI_BYTE, processes_[message.from], tag, network_, &message.request);
  } else {
    HEDDLE_PMPI(MPI_Isend)(data.data(), bytes, MPI_BYTE, processes_[message.to], tag, network_, &message.request);
  }
  return {};
}

Status Clique::poll(Message& message) {
  if (message.isDone) return {};
  if (usesMailbox()) {
    const auto taken = mailbox::take(tokens_[message.from], subjectOf(tagOf(message), message.number));
    message.isDone = !taken || isAborted;
    HEDDLE_TRY(taken);
    return *taken ? accept(message, **taken) : Status();
  }
  if (isLocal(message)) {
    auto& queue = queues_[tagOf(message)];
    if (queue.empty()) return {};
    const std::vector<std::byte> data = std::move(queue.front());
    queue.pop_front();
    return accept(message, data);
  }
  int isDone = 0, bytes = 0;
  MPI_Status status;
  const int result = HEDDLE_PMPI(MPI_Test)(&message.request, &isDone, &status);
  message.isDone = isDone != 0 || result != MPI_SUCCESS;
  if (result == MPI_ERR_TRUNCATE) return sizesDiffer(message);
  if (result != MPI_SUCCESS) return Error{"MPI fails with error " + std::to_string(result), ncclRemoteError};
  if (isDone == 0 || !message.isReceived) return {};
  HEDDLE_PMPI(MPI_Get_count)(&status, MPI_BYTE, &bytes);
  return static_cast<size_t>(bytes) == message.data.size() ? Status() : sizesDiffer(message);
}

}  // namespace heddle::libs::nccl
