name: Publish the book

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read
  pages: write
  id-token: write

concurrency: pages

jobs:
  publish:
    runs-on: ubuntu-latest
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - id: pages
        uses: actions/configure-pages@v5
      - run: make book test
        env:
          BOOK_SITE: ${{ steps.pages.outputs.base_url }}
          BOOK_REPOSITORY: ${{ github.repository }}
          BOOK_COMMIT: ${{ github.sha }}
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html
      - id: deploy
        uses: actions/deploy-pages@v5
