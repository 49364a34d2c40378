package dev.flotilla.admin.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.Request;
import dev.flotilla.testing.Samples;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class ReviewsTest {
    private static final String METRICS = "/actuator/prometheus";
    private static final String WAITING = "/actuator/waitinglist";

    private final Set<String> valid = new HashSet<>(Set.of("scraper", "stranger"));
    private final Set<String> allowed = new HashSet<>(Set.of("scraper"));
    private final List<ObjectNode> asked = new ArrayList<>();
    private final Reviews reviews = new Reviews(this::hub, this::nanos);
    private final Set<Thread> reviewers = ConcurrentHashMap.newKeySet();
    private Duration now = Duration.ZERO;
    private ApiException fault;

    @AfterEach
    void close() {
        reviews.close();
    }

    @Test
    void anAnswerIsKeptBriefly() {
        assertThat(get("scraper", METRICS)).isEqualTo(200);
        allowed.clear();
        assertThat(get("scraper", METRICS)).isEqualTo(200);
        assertThat(asked).hasSize(2);
        now = Reviews.FRESH_FOR;
        assertThat(get("scraper", METRICS)).isEqualTo(403);
    }

    @Test
    void theWholeIdentityIsReviewed() {
        get("scraper", METRICS);
        assertThat(asked.get(1).get("spec")).isEqualTo(Samples.yaml("""
                {user: scraper, uid: u, groups: [g], extra: {scopes: [s]},
                 nonResourceAttributes: {verb: get, path: /actuator/prometheus}}
                """));
    }

    @Test
    void anOutageLeavesAKnownScraperItsMetricsAndGivesNothingElse() {
        assertThat(List.of(
                        get("scraper", METRICS),
                        get("scraper", WAITING),
                        get("stranger", METRICS),
                        get("forged", METRICS)))
                .containsExactly(200, 200, 403, 401);
        fail(0);
        assertThat(List.of(
                        get("scraper", METRICS),
                        get("scraper", WAITING),
                        get("stranger", METRICS),
                        get("forged", METRICS)))
                .containsExactly(200, 503, 503, 503);
        assertThat(get("scraper", "/actuator/informers")).isEqualTo(503);
        now = Reviews.SCRAPER_KNOWN_FOR;
        assertThat(get("scraper", METRICS)).isEqualTo(503);
        fault = null;
        assertThat(get("scraper", METRICS)).isEqualTo(200);
    }

    @ParameterizedTest
    @CsvSource({"token, 401", "right, 403"})
    void anOutageDoesNotBringBackWhatWasRevoked(String revoked, int status) {
        get("scraper", METRICS);
        (revoked.equals("token") ? valid : allowed).clear();
        now = Reviews.FRESH_FOR;
        assertThat(get("scraper", METRICS)).isEqualTo(status);
        fail(500);
        assertThat(get("scraper", METRICS)).isEqualTo(503);
    }

    @Test
    void aHubThatRefusesReviewsIsNoOutage() {
        get("scraper", METRICS);
        fail(403);
        assertThat(get("scraper", METRICS)).isEqualTo(503);
    }

    private void fail(int code) {
        now = now.plus(Reviews.FRESH_FOR);
        fault = new ApiException(code, "", "");
    }

    private int get(String token, String path) {
        try {
            return reviews.authenticate(token, path)
                    .map(caller -> reviews.allowsPath(caller, token, path) ? 200 : 403)
                    .orElse(401);
        } catch (ReviewUnavailableException unavailable) {
            return 503;
        } finally {
            // The cache dates an answer on the thread that fetched it, which must be done before the clock is moved.
            await().pollDelay(Duration.ZERO)
                    .pollInterval(Duration.ofMillis(1))
                    .until(() ->
                            reviewers.stream().allMatch(thread -> thread.getState() == Thread.State.TIMED_WAITING));
        }
    }

    private long nanos() {
        return now.toNanos();
    }

    private ObjectNode hub(Request request) {
        reviewers.add(Thread.currentThread());
        if (fault != null) {
            throw fault;
        }
        ObjectNode review = Json.parse(Json.text(request.body()));
        asked.add(review);
        String token = review.at("/spec/token").asString("");
        return Samples.yaml(
                "status: {authenticated: %s, user: {username: '%s', uid: u, groups: [g], extra: {scopes: [s]}}, allowed: %s}",
                valid.contains(token),
                token,
                allowed.contains(review.at("/spec/user").asString("")));
    }
}
