package dev.flotilla.admin.security;

import org.springframework.security.authentication.AuthenticationServiceException;

/** The hub gave no answer about a token or a right. That is never taken for a yes. */
final class ReviewUnavailableException extends AuthenticationServiceException {
    private static final long serialVersionUID = 1;

    private final boolean outage;

    ReviewUnavailableException(boolean outage) {
        super(
                outage
                        ? "The hub cannot be reached, so your rights cannot be checked."
                        : "The hub does not let Flotilla create TokenReviews and SubjectAccessReviews.");
        this.outage = outage;
    }

    /** Whether the hub is in trouble, as opposed to refusing the review itself. */
    boolean outage() {
        return outage;
    }
}
