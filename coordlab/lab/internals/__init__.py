"""Every reach past oTree's public interface, each with its reason. oTree's version is pinned."""
