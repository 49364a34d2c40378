package dev.flotilla.admin.security;

import com.github.benmanes.caffeine.cache.AsyncCache;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Ticker;
import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.Request;
import dev.flotilla.kube.runtime.Threads;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.security.core.token.Sha512DigestUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Asks the hub who a token belongs to and what they may do, and remembers the answers briefly. It keeps no token. */
public final class Reviews implements AutoCloseable {
    static final Duration FRESH_FOR = Duration.ofSeconds(10);
    static final Duration SCRAPER_KNOWN_FOR = Duration.ofHours(24);

    /** What monitoring needs most just when the hub cannot vouch for it. Neither names a user's object. */
    private static final Set<String> SCRAPED_PATHS = Set.of("/actuator/prometheus", "/actuator/informers");

    /** Well within a scrape's usual timeout, since a frozen hub never refuses. */
    private static final Duration PATIENCE = Duration.ofSeconds(4);

    private static final int MOST_TOKENS = 1000;
    private static final int MOST_ANSWERS = 20_000;
    private static final int MOST_REVIEWS_AT_ONCE = 64;
    private static final ResourceType TOKEN_REVIEW =
            ResourceType.clusterScoped("authentication.k8s.io/v1", "TokenReview", "tokenreviews");
    private static final ResourceType ACCESS_REVIEW =
            ResourceType.clusterScoped("authorization.k8s.io/v1", "SubjectAccessReview", "subjectaccessreviews");

    private record Question(Caller caller, Right right) {}

    private record Scrape(String tokenHash, String path) {}

    private final Function<Request, ObjectNode> hub;
    private final ExecutorService threads = new ThreadPoolExecutor(
            0, MOST_REVIEWS_AT_ONCE, 30, TimeUnit.SECONDS, new SynchronousQueue<>(), Threads.named("review"));
    private final AsyncCache<String, Answer<Optional<Caller>>> callers;
    private final AsyncCache<Question, Answer<Boolean>> rights;
    private final Cache<Scrape, Caller> scrapers;

    /** A failure is a value, because Caffeine would log each failed load with its stack. */
    private record Answer<T>(@Nullable T value, boolean outage) {}

    Reviews(Function<Request, ObjectNode> hub, Ticker ticker) {
        this.hub = hub;
        callers = cache(ticker, MOST_TOKENS, FRESH_FOR).buildAsync();
        rights = cache(ticker, MOST_ANSWERS, FRESH_FOR).buildAsync();
        scrapers = cache(ticker, MOST_TOKENS, SCRAPER_KNOWN_FOR).build();
    }

    /** Empty if the hub does not accept the token. In an outage, a scraper is still known on the path that it scraped. */
    Optional<Caller> authenticate(String token, String path) {
        String hash = hash(token);
        try {
            Optional<Caller> caller = ask(callers, hash, () -> reviewToken(token));
            if (caller.isEmpty()) {
                SCRAPED_PATHS.forEach(scraped -> scrapers.invalidate(new Scrape(hash, scraped)));
            }
            return caller;
        } catch (ReviewUnavailableException unavailable) {
            return Optional.of(knownScraper(new Scrape(hash, path), unavailable));
        }
    }

    public boolean allows(Caller caller, Right right) {
        return ask(rights, new Question(caller, right), () -> reviewAccess(caller, right));
    }

    /** Whether the bearer of a token may get a non-resource URL. */
    boolean allowsPath(Caller caller, String token, String path) {
        var scrape = new Scrape(hash(token), path);
        try {
            boolean allowed = allows(caller, Right.url(path));
            if (allowed && SCRAPED_PATHS.contains(path)) {
                scrapers.put(scrape, caller);
            } else {
                scrapers.invalidate(scrape);
            }
            return allowed;
        } catch (ReviewUnavailableException unavailable) {
            return knownScraper(scrape, unavailable).equals(caller);
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }

    private Caller knownScraper(Scrape scrape, ReviewUnavailableException unavailable) {
        Caller known = unavailable.outage() ? scrapers.getIfPresent(scrape) : null;
        if (known == null) {
            throw unavailable;
        }
        return known;
    }

    private Optional<Caller> reviewToken(String token) {
        JsonNode status = review(TOKEN_REVIEW, Json.object().put("token", token));
        return status.path("authenticated").asBoolean(false)
                ? Optional.of(Json.read(status.path("user"), Caller.class))
                : Optional.empty();
    }

    private boolean reviewAccess(Caller caller, Right right) {
        ObjectNode spec = right.attributes().put("user", caller.username()).put("uid", caller.uid());
        spec.putPOJO("groups", caller.groups()).putPOJO("extra", caller.extra());
        return review(ACCESS_REVIEW, spec).path("allowed").asBoolean(false);
    }

    private JsonNode review(ResourceType type, ObjectNode spec) {
        ObjectNode body = Json.object()
                .put("apiVersion", type.gvk().apiVersion())
                .put("kind", type.gvk().kind());
        body.set("spec", spec);
        return hub.apply(Request.of(Request.Verb.POST, type, new Key("", ""), body))
                .path("status");
    }

    /** Callers with the same question share one review, and none waits longer than {@link #PATIENCE}. */
    private <K, T> T ask(AsyncCache<K, Answer<T>> cache, K question, Supplier<T> review) {
        try {
            CompletableFuture<Answer<T>> pending = cache.get(
                    question, (key, ignored) -> CompletableFuture.supplyAsync(() -> attempt(review), threads));
            Answer<T> answer = pending.get(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
            if (answer.value() == null) {
                cache.asMap().remove(question, pending);
                throw new ReviewUnavailableException(answer.outage());
            }
            return answer.value();
        } catch (TimeoutException | RejectedExecutionException silence) {
            throw new ReviewUnavailableException(true);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new ReviewUnavailableException(true);
        } catch (ExecutionException failure) {
            throw new IllegalStateException("a review failed", failure);
        }
    }

    private static <T> Answer<T> attempt(Supplier<T> review) {
        try {
            return new Answer<>(review.get(), false);
        } catch (ApiException failure) {
            return new Answer<>(null, failure.serverTrouble());
        }
    }

    private static Caffeine<Object, Object> cache(Ticker ticker, int size, Duration life) {
        return Caffeine.newBuilder()
                .ticker(ticker)
                .executor(Runnable::run)
                .maximumSize(size)
                .expireAfterWrite(life);
    }

    private static String hash(String token) {
        return HexFormat.of().formatHex(Sha512DigestUtils.sha(token));
    }
}
