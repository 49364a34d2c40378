package dev.flotilla.status;

import static dev.flotilla.testing.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class JobReportsTest {
    @Test
    void anOldHubGetsCompleteWithoutItsInterimCondition() {
        assertThat(JobReports.forOldHub(
                        yaml("{succeeded: 1, conditions: [{type: SuccessCriteriaMet}, {type: Complete}]}")))
                .contains(yaml("{succeeded: 1, conditions: [{type: Complete}]}"));
    }

    @Test
    void anyOtherRefusalIsNotWorthASecondTry() {
        assertThat(JobReports.forOldHub(yaml("conditions: [{type: FailureTarget}, {type: Failed}]")))
                .isEmpty();
    }
}
