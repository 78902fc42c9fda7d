"""The plugins that come with Kibitz. They use only the public interface."""
