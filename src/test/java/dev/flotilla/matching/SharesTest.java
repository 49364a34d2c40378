package dev.flotilla.matching;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.Comparator;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class SharesTest {
    @Test
    void followsTheWeights() {
        assertThat(Shares.apportion(9, Map.of("a", 1L, "b", 2L), "")).isEqualTo(Map.of("a", 3, "b", 6));
        assertThat(Shares.apportion(9, Map.of("a", 1L, "b", 3L, "c", 0L), ""))
                .isEqualTo(Map.of("a", 2, "b", 7, "c", 0));
    }

    @Test
    void theUidDecidesWhoGetsTheRemainder() {
        assertThat(Shares.apportion(3, Map.of("a", 1L, "b", 1L), "a")).isEqualTo(Map.of("a", 2, "b", 1));
        assertThat(Shares.apportion(3, Map.of("a", 1L, "b", 1L), "b")).isEqualTo(Map.of("a", 1, "b", 2));
    }

    @Test
    void theLargestCountsAndWeightsDoNotOverflow() {
        assertThat(Shares.apportion(Integer.MAX_VALUE, Map.of("a", Long.MAX_VALUE, "b", Long.MAX_VALUE, "c", 1L), ""))
                .isEqualTo(Map.of("a", 1 << 30, "b", (1 << 30) - 1, "c", 0));
    }

    @Test
    void equalsHandingOutOneAtATime() {
        var random = new Random(2);
        for (int round = 0; round < 500; round++) {
            var weights = new TreeMap<String, Long>();
            for (int count = 1 + random.nextInt(8); count > 0; count--) {
                weights.put("c" + count, 1L + random.nextInt(random.nextBoolean() ? 4 : 1000));
            }
            int total = random.nextInt(400);
            var expected = new TreeMap<String, Integer>();
            weights.keySet().forEach(name -> expected.put(name, 0));
            Comparator<String> next = Comparator.<String>comparingDouble(
                            name -> -weights.get(name) / (2.0 * expected.get(name) + 1))
                    .thenComparing(expected::get)
                    .thenComparing(Comparator.naturalOrder());
            for (int unit = 0; unit < total; unit++) {
                expected.merge(Collections.min(weights.keySet(), next), 1, Integer::sum);
            }
            assertThat(Shares.apportion(total, weights, ""))
                    .as("%d at %s", total, weights)
                    .isEqualTo(expected);
        }
    }
}
