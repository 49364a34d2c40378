package dev.flotilla.enrolment;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Meta;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Transport;
import dev.flotilla.kube.runtime.Threads;
import io.fabric8.kubernetes.client.Config;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The agent's side: trades the invitation for a credential, keeps that in the member, and renews it. */
public final class CredentialKeeper implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(CredentialKeeper.class);
    private static final Duration PACE = Duration.ofSeconds(1);
    private static final Duration PAUSE_AFTER_FAILURE = Duration.ofSeconds(30);
    private static final int UNAUTHORIZED = 401;

    private final Invitation invitation;
    private final CredentialStore store;
    private final InstantSource clock;
    private final ApiServer hub;
    private final ScheduledExecutorService timer =
            Executors.newSingleThreadScheduledExecutor(Threads.named("credential"));
    private volatile Credential current;

    // Only the timer's thread uses these.
    private boolean stored = true;
    private boolean spent;
    private Instant nextTry = Instant.MIN;

    /**
     * Needs the hub only if the member holds no credential from this invitation yet.
     *
     * @throws IllegalStateException if the invitation cannot be accepted
     */
    public CredentialKeeper(Invitation invitation, ApiServer member, Transport transport, InstantSource clock) {
        this.invitation = invitation;
        this.clock = clock;
        store = new CredentialStore(member, invitation.cluster());
        current = kept().orElseGet(() -> accept(member, transport));
        hub = transport.connect(hubConfig());
    }

    /** Its connections always use the newest token. */
    public Config hubConfig() {
        return invitation.hub().toConfig(() -> current.token());
    }

    public void start(MeterRegistry meters) {
        Gauge.builder("flotilla.agent.credential.expiry", () -> current.end().getEpochSecond())
                .description("When the agent's token for the hub ends, since the Unix epoch")
                .baseUnit("seconds")
                .register(meters);
        var unused = timer.scheduleWithFixedDelay(this::keep, 0, PACE.toMillis(), TimeUnit.MILLISECONDS);
    }

    private Optional<Credential> kept() {
        return store.read().filter(credential -> invitation.account().equals(credential.account()));
    }

    private Credential accept(ApiServer member, Transport transport) {
        if (!invitation.memberUid().isEmpty()
                && !Writes.metadata(member, Kinds.NAMESPACE, Key.clusterScoped("kube-system"))
                        .map(Meta::uid)
                        .orElse("")
                        .equals(invitation.memberUid())) {
            throw new IllegalStateException(invitation + " is for another cluster than this one. If this one replaces"
                    + " it, run `flotilla invite " + invitation.cluster() + " --rebuilt`");
        }
        Credential first;
        try (ApiServer invited = transport.connect(invitation.hub().toConfig(invitation::token))) {
            first = issue(invited);
        } catch (ApiException failure) {
            // Another replica may have been quicker.
            return kept().orElseThrow(() -> new IllegalStateException(
                    isRefusal(failure)
                            ? invitation + " has expired, been used or been withdrawn. " + advice()
                            : "cannot accept " + invitation + ": " + failure.getMessage()));
        }
        store.write(first);
        LOG.info("accepted {}; the credential is in {}", invitation, store);
        return first;
    }

    /** Does whatever is due. It throws nothing, or the timer would stop. */
    void keep() {
        if (clock.instant().isBefore(nextTry)) {
            return;
        }
        try {
            // Only now that the credential is stored, so that a crash cannot lose both.
            if (!spent) {
                hub.delete(Kinds.SECRET, invitation.account().key(), "");
                spent = true;
            }
            if (!clock.instant().isBefore(current.renewal())) {
                current = issue(hub);
                stored = false;
            }
            if (!stored) {
                store.write(current);
                stored = true;
                LOG.info("renewed the credential, which now ends at {}", current.end());
            }
        } catch (RuntimeException failure) {
            nextTry = clock.instant().plus(PAUSE_AFTER_FAILURE);
            if (stored && failure instanceof ApiException refusal && isRefusal(refusal)) {
                LOG.error("the hub refuses the credential, which has expired or been revoked. {}", advice());
            } else {
                LOG.warn("cannot keep up the credential that ends at {}: {}", current.end(), failure.getMessage());
            }
        }
    }

    private Credential issue(ApiServer asked) {
        return Credential.issue(
                asked, invitation.account(), Credential.request(invitation.credentialLifetime()), clock.instant());
    }

    private static boolean isRefusal(ApiException failure) {
        return failure.code() == UNAUTHORIZED || failure.forbidden();
    }

    private String advice() {
        return "For a new invitation, run `flotilla invite " + invitation.cluster() + " --replace`";
    }

    @Override
    public void close() {
        timer.shutdownNow();
        hub.close();
    }
}
