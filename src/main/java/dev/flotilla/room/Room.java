package dev.flotilla.room;

import dev.flotilla.api.cluster.RoomReport;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What one member's nodes and quotas have left. It is immutable. */
public final class Room {
    private final List<Pool> pools;
    private final Set<String> apart;
    private final Map<String, List<RoomReport.Quota>> quotas;

    /** @param apart the label keys that the pools leave out */
    Room(List<Pool> pools, Set<String> apart, List<RoomReport.Quota> quotas) {
        this(
                pools,
                apart,
                quotas.stream()
                        .sorted(Comparator.comparing(RoomReport.Quota::name))
                        .collect(Collectors.groupingBy(RoomReport.Quota::namespace)));
    }

    private Room(List<Pool> pools, Set<String> apart, Map<String, List<RoomReport.Quota>> quotas) {
        this.pools = pools;
        this.apart = apart;
        this.quotas = quotas;
    }

    /**
     * How many more times a replica, or a set of components, fits. For a set, it is certain only whether one does: the
     * number beyond that is a bound.
     */
    public int count(List<Demand> unit) {
        long podsInUnit = unit.stream().mapToLong(Demand::pods).sum();
        long bound = Integer.MAX_VALUE - 1;
        // With a node for each pod and no quota to share, no component can be in another's way.
        boolean independent = true;
        for (Demand demand : unit) {
            Tally tally = tally(demand.need());
            bound = Math.min(bound, withinQuotas(demand.need(), tally.pods()) / demand.pods());
            independent &=
                    tally.nodes() >= podsInUnit && quotasOf(demand.need()).isEmpty();
        }
        return unit.size() > 1 && bound > 0 && !independent && firstMisfit(unit).isPresent() ? 0 : (int) bound;
    }

    /** What runs out first for such a unit. */
    public Optional<Shortage> shortage(String cluster, List<Demand> unit) {
        return firstMisfit(unit)
                .map(misfit -> misfit.room().shortageOf(cluster, misfit.need()))
                .or(() -> unit.stream()
                        .min(Comparator.comparingLong(demand -> pods(demand.need()) / demand.pods()))
                        .map(demand -> shortageOf(cluster, demand.need())));
    }

    /** With those pods on the emptiest nodes, where Kubernetes' scheduler puts them. Those that fit nowhere take no node. */
    Room less(Demand demand) {
        Need need = demand.need();
        Pool.Search search = Pool.Search.of(need, apart);
        List<int[]> slots = pools.stream().map(pool -> pool.slots(search)).toList();
        spread(slots, demand.pods());
        List<Pool> filled = IntStream.range(0, pools.size())
                .mapToObj(index -> pools.get(index).less(need, slots.get(index)))
                .toList();
        if (quotasOf(need).isEmpty()) {
            return new Room(filled, apart, quotas);
        }
        var charged = new HashMap<>(quotas);
        charged.put(
                need.namespace(),
                quotasOf(need).stream()
                        .map(quota -> QuotaRules.less(quota, demand))
                        .toList());
        return new Room(filled, apart, charged);
    }

    List<Pool> pools() {
        return pools;
    }

    Set<String> apart() {
        return apart;
    }

    /** In order of namespace and name. */
    List<RoomReport.Quota> quotas() {
        return new TreeMap<>(quotas).values().stream().flatMap(List::stream).toList();
    }

    private long pods(Need need) {
        return withinQuotas(need, tally(need).pods());
    }

    private long withinQuotas(Need need, long pods) {
        return QuotaRules.tightest(quotasOf(need), need)
                .map(bound -> Math.min(bound.pods(), pods))
                .orElse(pods);
    }

    /** How many more pods the nodes take, and how many of the nodes take any. */
    private record Tally(long pods, long nodes) {}

    private Tally tally(Need need) {
        Pool.Search search = Pool.Search.of(need, apart);
        long pods = 0;
        long nodes = 0;
        for (Pool pool : pools) {
            for (int slots : pool.slots(search)) {
                pods += Math.max(0, slots);
                nodes += slots > 0 ? 1 : 0;
            }
        }
        return new Tally(pods, nodes);
    }

    private List<RoomReport.Quota> quotasOf(Need need) {
        return quotas.getOrDefault(need.namespace(), List.of());
    }

    /** A component that does not fit in the room that the others have left. */
    private record Misfit(Room room, Need need) {}

    /** Places the components in turn, each time the one that has the least choice. */
    private Optional<Misfit> firstMisfit(List<Demand> unit) {
        var waiting = new ArrayList<>(unit);
        Room room = this;
        while (!waiting.isEmpty()) {
            Room left = room;
            Map.Entry<Demand, Long> next = waiting.stream()
                    .map(demand -> Map.entry(demand, left.pods(demand.need())))
                    .min(Map.Entry.comparingByValue())
                    .orElseThrow();
            if (next.getValue() < next.getKey().pods()) {
                return Optional.of(new Misfit(room, next.getKey().need()));
            }
            waiting.remove(next.getKey());
            room = waiting.isEmpty() ? room : room.less(next.getKey());
        }
        return Optional.empty();
    }

    private Shortage shortageOf(String cluster, Need need) {
        Pool.Search search = Pool.Search.of(need, apart);
        List<Pool> open = pools.stream()
                .filter(pool -> above(pool.eligible(search), 0) > 0)
                .toList();
        if (open.isEmpty()) {
            return Shortage.ofNodes(cluster);
        }
        Optional<QuotaRules.Bound> bound = QuotaRules.tightest(quotasOf(need), need)
                .filter(found -> found.pods() < tally(need).pods());
        if (bound.isPresent()) {
            return Shortage.ofQuota(
                    cluster, bound.get().quota().name(), bound.get().limit());
        }
        // One that not even an empty node has enough of comes first, since waiting will not mend it.
        return need.requests().entrySet().stream()
                .map(request -> Shortage.ofResource(
                        cluster, request.getKey(), request.getValue(), largest(open, request.getKey())))
                .min(Comparator.comparing((Shortage shortage) -> shortage.largest() >= shortage.asked())
                        .thenComparingLong(
                                shortage -> byOneResource(open, search, shortage.resource(), shortage.asked())))
                .orElseThrow();
    }

    private static long byOneResource(List<Pool> open, Pool.Search search, String resource, long amount) {
        long total = 0;
        for (Pool pool : open) {
            int[] slots = pool.eligible(search);
            pool.limit(slots, resource, amount);
            total += above(slots, 0);
        }
        return total;
    }

    private static RoomReport.Largest largest(List<Pool> open, String resource) {
        return open.stream()
                .flatMap(pool -> Stream.ofNullable(pool.largest().get(resource)))
                .max(Comparator.comparingLong(RoomReport.Largest::allocatable))
                .orElse(new RoomReport.Largest(resource, "", 0));
    }

    /** Turns each node's slots into the pods that it gets, so that the slots that remain are as even as can be. */
    private static void spread(List<int[]> slots, long pods) {
        int low = 0;
        int level = slots.stream().flatMapToInt(Arrays::stream).max().orElse(0);
        // The lowest level above which there are no more slots than pods.
        while (low < level) {
            int middle = (low + level) >>> 1;
            if (above(slots, middle) <= pods) {
                level = middle;
            } else {
                low = middle + 1;
            }
        }
        long rest = level == 0 ? 0 : pods - above(slots, level);
        for (int[] nodes : slots) {
            for (int node = 0; node < nodes.length; node++) {
                int extra = rest > 0 && nodes[node] >= level ? 1 : 0;
                nodes[node] = Math.max(0, nodes[node] - level) + extra;
                rest -= extra;
            }
        }
    }

    private static long above(List<int[]> slots, int level) {
        return slots.stream().mapToLong(nodes -> above(nodes, level)).sum();
    }

    private static long above(int[] slots, int level) {
        long total = 0;
        for (int count : slots) {
            total += Math.max(0, count - level);
        }
        return total;
    }
}
