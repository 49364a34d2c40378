package dev.flotilla.room;

import dev.flotilla.api.cluster.RoomReport;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Stands a few rows in for many nodes: each has the least that any of its nodes has free. */
final class Rows {

    /** Some nodes of one pool, as their free amounts. */
    private static final class Row {
        final int pool;
        final List<long[]> nodes;
        final long[] least;

        /** How many whole nodes' worth of room the row hides, in the resource of which it hides most. */
        double loss;

        int worst;

        Row(int pool, List<long[]> nodes, long[] sizes) {
            this.pool = pool;
            this.nodes = nodes;
            this.least = IntStream.range(0, sizes.length)
                    .mapToLong(column -> amounts(column).min().orElse(0))
                    .toArray();
            for (int column = 0; column < sizes.length; column++) {
                long floor = least[column];
                double hidden =
                        amounts(column).mapToDouble(amount -> amount - floor).sum() / sizes[column];
                if (hidden > loss) {
                    loss = hidden;
                    worst = column;
                }
            }
        }

        LongStream amounts(int column) {
            return nodes.stream().mapToLong(node -> node[column]);
        }

        /** Splits at the middle of the range, and not at the median, so that one empty node among full ones is kept. */
        Collection<List<long[]>> halves() {
            long middle = least[worst] + (amounts(worst).max().orElseThrow() - least[worst]) / 2;
            return nodes.stream()
                    .collect(Collectors.partitioningBy(node -> node[worst] > middle))
                    .values();
        }

        List<Long> numbers() {
            return LongStream.concat(LongStream.of(nodes.size()), Arrays.stream(least))
                    .boxed()
                    .toList();
        }
    }

    private Rows() {}

    /** For each pool, rows of a count and of each resource in the pool's order. They are exact unless that takes more. */
    static List<List<List<Long>>> of(List<Pool> pools, int most) {
        List<long[]> sizes = pools.stream()
                .map(pool -> pool.largest().values().stream()
                        .mapToLong(RoomReport.Largest::allocatable)
                        .toArray())
                .toList();
        var rows = new PriorityQueue<>(Comparator.comparingDouble((Row row) -> -row.loss));
        for (int index = 0; index < pools.size(); index++) {
            Pool pool = pools.get(index);
            List<long[]> nodes = IntStream.range(0, pool.size())
                    .mapToObj(node -> pool.free().values().stream()
                            .mapToLong(free -> free[node])
                            .toArray())
                    .toList();
            rows.add(new Row(index, nodes, sizes.get(index)));
        }
        while (!rows.isEmpty() && rows.size() < most && rows.element().loss > 0) {
            Row coarsest = rows.remove();
            coarsest.halves().forEach(half -> rows.add(new Row(coarsest.pool, half, sizes.get(coarsest.pool))));
        }
        Map<Integer, List<List<Long>>> byPool = rows.stream()
                .sorted((one, other) -> Arrays.compare(other.least, one.least))
                .collect(Collectors.groupingBy(row -> row.pool, Collectors.mapping(Row::numbers, Collectors.toList())));
        return IntStream.range(0, pools.size())
                .mapToObj(index -> byPool.getOrDefault(index, List.of()))
                .toList();
    }
}
