package dev.flotilla.room;

import dev.flotilla.api.cluster.RoomReport;
import dev.flotilla.api.cluster.Taint;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** Shortens a {@link Room} to the summary in a Cluster's status, and reads that back. */
public final class RoomReports {
    /** Beyond this many pools, the labels that vary most are left out. */
    private static final int USUAL_POOLS = 64;

    /** Taints cannot be left out, so beyond this the smallest pools are. */
    private static final int MOST_POOLS = 256;

    private static final int MOST_LABELS = 1000;
    private static final int MOST_ROWS = 256;
    private static final int MOST_QUOTAS = 300;

    /** What is read of a summary, whatever an agent writes. */
    private static final int MOST_NODES = 20_000;

    private static final int MOST_RESOURCES = 32;

    private record Likeness(Map<String, String> labels, List<Taint> taints) {}

    private RoomReports() {}

    /** No node is shown with more room than it has. */
    public static RoomReport of(Room room) {
        var omitted = new TreeSet<>(room.apart());
        var common = new TreeMap<>(
                room.pools().isEmpty() ? Map.of() : room.pools().get(0).labels());
        room.pools().forEach(pool -> common.entrySet().retainAll(pool.labels().entrySet()));
        Map<Likeness, List<Pool>> groups = group(room.pools(), common.keySet(), omitted);
        for (Optional<String> key = nextToOmit(groups.keySet()); key.isPresent(); key = nextToOmit(groups.keySet())) {
            omitted.add(key.get());
            groups = group(room.pools(), common.keySet(), omitted);
        }
        List<Pool> merged = groups.entrySet().stream()
                .map(group -> merge(group.getKey(), group.getValue()))
                .sorted(Comparator.comparingInt(Pool::size).reversed())
                .limit(MOST_POOLS)
                .toList();
        List<List<List<Long>>> rows = Rows.of(merged, MOST_ROWS);
        List<RoomReport.Pool> pools = IntStream.range(0, merged.size())
                .mapToObj(index -> {
                    Pool pool = merged.get(index);
                    return new RoomReport.Pool(
                            pool.labels(),
                            pool.taints(),
                            List.copyOf(pool.largest().values()),
                            rows.get(index));
                })
                .toList();
        return new RoomReport(
                common,
                List.copyOf(omitted),
                pools,
                room.quotas().stream().limit(MOST_QUOTAS).toList());
    }

    public static Room read(RoomReport report) {
        var pools = new ArrayList<Pool>();
        int nodes = 0;
        for (RoomReport.Pool pool : report.pools().stream().limit(MOST_POOLS).toList()) {
            Pool read = read(pool, report.labels(), MOST_NODES - nodes);
            nodes += read.size();
            pools.add(read);
        }
        return new Room(pools, Set.copyOf(report.omittedLabels()), report.quotas());
    }

    static RoomReport.Largest larger(RoomReport.Largest one, RoomReport.Largest other) {
        return other.allocatable() > one.allocatable() ? other : one;
    }

    private static Pool read(RoomReport.Pool pool, Map<String, String> common, int mostNodes) {
        List<List<Long>> nodes = pool.nodes().stream()
                .filter(row -> row.size() > pool.resources().size())
                .flatMap(row -> Collections.nCopies((int) Math.max(0, Math.min(row.get(0), mostNodes)), row).stream())
                .limit(mostNodes)
                .toList();
        var free = new HashMap<String, long[]>();
        var largest = new HashMap<String, RoomReport.Largest>();
        for (int index = 0; index < Math.min(pool.resources().size(), MOST_RESOURCES); index++) {
            int column = index + 1;
            RoomReport.Largest resource = pool.resources().get(index);
            free.put(
                    resource.name(),
                    nodes.stream()
                            .mapToLong(row -> Math.max(0, row.get(column)))
                            .toArray());
            largest.put(resource.name(), resource);
        }
        var labels = new HashMap<>(common);
        labels.putAll(pool.labels());
        return new Pool(labels, pool.taints(), nodes.size(), List.of(), free, largest);
    }

    private static Map<Likeness, List<Pool>> group(List<Pool> pools, Set<String> common, Set<String> omitted) {
        var groups = new LinkedHashMap<Likeness, List<Pool>>();
        for (Pool pool : pools) {
            var labels = new TreeMap<>(pool.labels());
            labels.keySet().removeIf(key -> common.contains(key) || omitted.contains(key));
            groups.computeIfAbsent(new Likeness(labels, pool.taints()), ignored -> new ArrayList<>())
                    .add(pool);
        }
        return groups;
    }

    /** Empty once the groups are few and short enough. Long keys are mostly those that machines write and nobody selects. */
    private static Optional<String> nextToOmit(Set<Likeness> groups) {
        var values = new TreeMap<String, Set<String>>();
        groups.forEach(group -> group.labels()
                .forEach((key, value) ->
                        values.computeIfAbsent(key, ignored -> new HashSet<>()).add(value)));
        if (groups.size() > USUAL_POOLS) {
            return values.entrySet().stream()
                    .max(Comparator.comparingInt(label -> label.getValue().size()))
                    .map(Map.Entry::getKey);
        }
        boolean brief = groups.stream().mapToInt(group -> group.labels().size()).sum() <= MOST_LABELS;
        return brief ? Optional.empty() : values.keySet().stream().max(Comparator.comparingInt(String::length));
    }

    /** Its resources are in name order. */
    private static Pool merge(Likeness likeness, List<Pool> pools) {
        var largest = new TreeMap<String, RoomReport.Largest>();
        pools.forEach(
                pool -> pool.largest().forEach((resource, node) -> largest.merge(resource, node, RoomReports::larger)));
        var free = new TreeMap<String, long[]>();
        for (String resource : largest.keySet()) {
            free.put(
                    resource,
                    pools.stream()
                            .flatMapToLong(
                                    pool -> Arrays.stream(pool.free().getOrDefault(resource, new long[pool.size()])))
                            .toArray());
        }
        return new Pool(
                likeness.labels(),
                likeness.taints(),
                pools.stream().mapToInt(Pool::size).sum(),
                List.of(),
                free,
                largest);
    }
}
