package dev.flotilla.admin.security;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.context.SecurityContextImpl;
import org.springframework.security.web.authentication.preauth.PreAuthenticatedAuthenticationToken;
import org.springframework.security.web.util.matcher.RequestMatcher;
import org.springframework.web.filter.OncePerRequestFilter;

/** Turns a bearer token that the hub accepts into the request's {@link Caller}. */
final class BearerTokenFilter extends OncePerRequestFilter {
    private static final Pattern BEARER = Pattern.compile("(?i)Bearer +(\\S+)");

    private final Reviews reviews;
    private final RequestMatcher open;

    BearerTokenFilter(Reviews reviews, RequestMatcher open) {
        this.reviews = reviews;
        this.open = open;
    }

    /** A probe that happens to carry a token must not depend on the hub. */
    @Override
    protected boolean shouldNotFilter(HttpServletRequest request) {
        return open.matches(request);
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        Matcher bearer = BEARER.matcher(Objects.toString(request.getHeader(HttpHeaders.AUTHORIZATION), ""));
        try {
            if (bearer.matches()) {
                String token = bearer.group(1);
                reviews.authenticate(token, request.getServletPath())
                        .map(caller -> new PreAuthenticatedAuthenticationToken(caller, token, List.of()))
                        .map(SecurityContextImpl::new)
                        .ifPresent(SecurityContextHolder::setContext);
            }
            chain.doFilter(request, response);
        } catch (ReviewUnavailableException unavailable) {
            ProblemReplies.write(response, HttpStatus.SERVICE_UNAVAILABLE, String.valueOf(unavailable.getMessage()));
        }
    }
}
