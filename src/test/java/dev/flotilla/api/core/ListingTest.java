package dev.flotilla.api.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ListingTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            NAMES   | 0 | ''                 | ''
            NAMES   | 2 | c0, c1             | c0, c1
            NAMES   | 3 | c0, c1 and 1 more  | c0, c1 and more
            CLAUSES | 2 | c0; c1             | c0; c1
            CLAUSES | 9 | c0; c1; and 7 more | c0; c1; and more
            """)
    void theFirstTwoAreNamed(Listing listing, int size, String counted, String uncounted) {
        List<Integer> all = IntStream.range(0, size).boxed().toList();

        assertThat(listing.counted(all, 2, number -> "c" + number)).isEqualTo(counted);
        assertThat(listing.uncounted(all, 2, number -> "c" + number)).isEqualTo(uncounted);
    }
}
