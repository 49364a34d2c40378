package dev.flotilla.api.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.flotilla.api.policy.Quota;
import dev.flotilla.testing.Samples;
import io.fabric8.kubernetes.api.model.Quantity;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QuantitiesTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            the largest suffix is used              | 0.50                     | 500m
            binary stays binary                     | 1.5Gi                    | 1536Mi
            unless it is not whole                  | 0.1Ki                    | 102400m
            a sign and a bare point are allowed     | +1.k                     | 1k
            a negative amount keeps its sign        | -2048Ki                  | -2Mi
            exbibytes are exact                     | 7Ei                      | 7Ei
            Kubernetes would cut a larger binary    | 16Ei                     | 18446744073709551616
            E alone is a suffix                     | 2E                       | 2E
            and with digits an exponent             | 2E3                      | 2k
            an exponent goes beyond the suffixes    | 1e100                    | 10e99
            a speck is rounded up                   | 1e-100                   | 1n
            however small                           | 1e-2000000000            | 1n
            and away from zero                      | -1e-2000000000           | -1n
            there is a largest amount               | 1e2000000000             | 1e300
            for an exponent of any length           | -1e99999999999999999999  | -1e300
            zero stays zero                         | 0.0e2000000000           | 0
            a long exponent may be small            | 5e+0000000000003         | 5k
            """)
    void readsWhatAHubAccepts(String rule, String text, String canonical) {
        assertThat(Quantities.canonical(new Quantity(text))).hasToString(canonical);
        assertThat(Quantities.canonical(Quantities.read(text))).hasToString(canonical);
    }

    @Test
    void readsAMillionDigits() {
        String zeros = "0".repeat(1_000_000);
        assertThat(Quantities.read("1" + zeros + "Ki")).hasToString("1e300");
        assertThat(Quantities.read("0." + zeros + "1")).hasToString("1n");
        assertThat(Quantities.read("25" + zeros + "e-1000000")).hasToString("25");
    }

    @Test
    void aSumLosesNoSmallTerm() {
        Quantity sum = Quantities.add(new Quantity("1e100"), new Quantity("1m"));
        assertThat(Quantities.amount(sum).subtract(Quantities.amount(new Quantity("1e100"))))
                .isEqualByComparingTo("0.001");
    }

    @ParameterizedTest
    @ValueSource(strings = {"lots", "1K", "1e", "1.2.3", "NaN", "0x10", "1d", "1Ki3"})
    void refusesWhatIsNoQuantity(String text) {
        assertThatIllegalArgumentException().isThrownBy(() -> Quantities.amount(new Quantity(text)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"1e100", "1e-999", "1e999999999", "1e-999999999", "1e2000000000"})
    void aRecordThatHoldsOneCanBeComparedAndHashed(String text) {
        String spec = "overall: {cpu: '%s'}";
        Quota.Spec read = Samples.read(Quota.Spec.class, spec, text);
        assertThat(read)
                .isEqualTo(Samples.read(Quota.Spec.class, spec, text))
                .hasSameHashCodeAs(Samples.read(Quota.Spec.class, spec, text))
                .isNotEqualTo(Samples.read(Quota.Spec.class, spec, "1"));
    }
}
