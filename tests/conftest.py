from hypothesis import HealthCheck, settings

settings.register_profile(
    "arena", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("arena")
