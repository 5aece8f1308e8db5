"""Where draft PRs go."""

from pathlib import Path

from pydantic import Field, SecretStr, field_validator

from app.settings import Section
from baselines.batch import REPOSITORY, inside_repository
from baselines.files import read_text
from domain.errors import BadInput
from tools.github.access import Access, App


class GitHubSettings(Section):
    github_repo: str | None = Field(None, pattern=REPOSITORY)
    github_token: SecretStr | None = None
    github_api_url: str = Field("https://api.github.com", pattern=r"^https?://[^\s@]+$")
    github_folder: str = "baselines/vendors"
    github_app_id: str | None = None
    github_app_installation: int | None = None
    github_app_key: Path | None = None

    @field_validator("github_folder")
    @classmethod
    def _plain_folder(cls, folder: str) -> str:
        return "" if folder == "." else inside_repository(folder.strip("/"))

    def path_of(self, vendor: str) -> str:
        return f"{self.github_folder}/{vendor}.json".removeprefix("/")

    def access(self) -> Access | None:
        """None when proposals stay in the home folder."""
        if not self.github_repo:
            return None
        if self.github_app_id and self.github_app_installation and self.github_app_key:
            app = App(self.github_app_id, self.github_app_installation, read_text(self.github_app_key))
            return Access(self.github_api_url, app=app)
        if not self.github_token:
            raise BadInput(
                "PARKMEND_GITHUB_REPO is set, and nothing may write to it; set PARKMEND_GITHUB_TOKEN, or "
                "PARKMEND_GITHUB_APP_ID with _APP_INSTALLATION and _APP_KEY"
            )
        return Access(self.github_api_url, self.github_token.get_secret_value().strip())
